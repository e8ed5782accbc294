// SPDX-License-Identifier: MIT
// Gives LLVM the client's files in place of its own disk. Clang reads includes that way, and the
// assembler its .include and .incbin.
extern "C" {
#include "compiler/helper/files.h"
}

#include <llvm/Support/VirtualFileSystem.h>

#include <sys/stat.h>

using namespace llvm;

namespace
{

std::error_code errorCode(int number)
{
    return {number, std::generic_category()};
}

vfs::Status describe(const Twine &path, const file_facts &facts)
{
    using sys::fs::file_type;
    file_type type = S_ISREG(facts.mode) ? file_type::regular_file : file_type::type_unknown;
    if (S_ISDIR(facts.mode))
        type = file_type::directory_file;
    return {path,
            {facts.device, facts.inode},
            sys::toTimePoint(facts.modified),
            0,
            0,
            facts.size,
            type,
            sys::fs::all_read};
}

struct ClientFile : vfs::File {
    vfs::Status facts;
    struct buffer storage = {};
    compiler_blob contents = {};

    ~ClientFile() override
    {
        buffer_free(&storage);
    }

    ErrorOr<vfs::Status> status() override
    {
        return facts;
    }

    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                     bool) override
    {
        return MemoryBuffer::getMemBufferCopy(
            {static_cast<const char *>(contents.data), contents.size}, name);
    }

    std::error_code close() override
    {
        return {};
    }
};

struct ClientFileSystem : vfs::FileSystem {
    ErrorOr<vfs::Status> status(const Twine &path) override
    {
        file_facts facts;
        if (int error = files_stat(path.str().c_str(), &facts))
            return errorCode(error);
        return describe(path, facts);
    }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override
    {
        file_facts facts;
        auto file = std::make_unique<ClientFile>();
        if (int error = files_read(path.str().c_str(), &facts, &file->storage, &file->contents))
            return errorCode(error);
        file->facts = describe(path, facts);
        return file;
    }

    ErrorOr<std::string> getCurrentWorkingDirectory() const override
    {
        return files_directory();
    }

    std::error_code setCurrentWorkingDirectory(const Twine &) override
    {
        return errorCode(ENOTSUP);
    }

    vfs::directory_iterator dir_begin(const Twine &, std::error_code &error) override
    {
        error = errorCode(ENOTSUP);
        return {};
    }
};

} // namespace

// The assembler cannot be handed a file system, so the linker sends each call of
// vfs::getRealFileSystem() here: see --wrap in meson.build.
IntrusiveRefCntPtr<vfs::FileSystem>
clientFileSystem() __asm__("__wrap__ZN4llvm3vfs17getRealFileSystemEv");

IntrusiveRefCntPtr<vfs::FileSystem> clientFileSystem()
{
    return makeIntrusiveRefCnt<ClientFileSystem>();
}

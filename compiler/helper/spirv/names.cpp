// SPDX-License-Identifier: MIT
// The translator mangles a builtin's name with SPIR's address spaces, and guesses the qualifiers
// and signs that SPIR-V does not record. So the library is searched for the nearest name of that
// type.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/ir.h"
#include "compiler/helper/spirv/spirv.h"
}

#include <llvm/IR/Module.h>

#include <regex>

using namespace llvm;

namespace
{

// A mangled name is "_Z", a length, that many characters, and then the parameters.
StringRef stemOf(StringRef name)
{
    StringRef rest = name;
    size_t length;
    if (!rest.consume_front("_Z") || rest.consumeInteger(10, length))
        return "";
    return name.take_front(name.size() - rest.size() + length);
}

// Less address spaces, qualifiers and back-references, which the function's type makes up for.
std::string bareParameters(StringRef name)
{
    static const std::regex decoration("U3AS[0-9]|[KV]|S[0-9]*_");
    return std::regex_replace(name.substr(stemOf(name).size()).str(), decoration, "");
}

std::string withoutSigns(std::string parameters)
{
    StringRef others = "ahtjm", signedOnes = "ccsil";
    for (char &letter : parameters) {
        if (size_t at = others.find(letter); at != StringRef::npos)
            letter = signedOnes[at];
    }
    return parameters;
}

const Function *findBuiltin(const Module &library, const Function &wanted)
{
    const Function *namesake = library.getFunction(wanted.getName());
    if (namesake && namesake->getFunctionType() == wanted.getFunctionType())
        return namesake;

    StringRef stem = stemOf(wanted.getName());
    std::string parameters = bareParameters(wanted.getName());
    const Function *nearest = nullptr;
    for (const Function &builtin : library) {
        if (builtin.getFunctionType() != wanted.getFunctionType() ||
            !builtin.getName().starts_with(stem) || builtin.hasLocalLinkage())
            continue;
        std::string offered = bareParameters(builtin.getName());
        if (offered == parameters)
            return &builtin;
        if (!nearest && withoutSigns(offered) == withoutSigns(parameters))
            nearest = &builtin;
    }
    return nearest;
}

} // namespace

void spirv_rename_builtins(LLVMModuleRef library, LLVMModuleRef module)
{
    SmallVector<std::pair<Function *, StringRef>> renamings;
    for (Function &function : *unwrap(module)) {
        if (!function.isDeclaration() || stemOf(function.getName()).empty())
            continue;
        if (const Function *builtin = findBuiltin(*unwrap(library), function))
            renamings.emplace_back(&function, builtin->getName());
    }
    // One's new name may be another's old one.
    for (auto [function, name] : renamings)
        function->setName("");
    for (auto [function, name] : renamings) {
        function->replaceAllUsesWith(
            unwrap(module)->getOrInsertFunction(name, function->getFunctionType()).getCallee());
        function->eraseFromParent();
    }
}

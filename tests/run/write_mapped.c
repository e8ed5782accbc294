// SPDX-License-Identifier: MIT
/* Writes a file through a shared mapping, and exits without syncing or unmapping it. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const char text[] = "through a mapping\n";
    const size_t size = sizeof(text) - 1;

    int fd = argc == 2 ? open(argv[1], O_RDWR | O_CREAT, 0644) : -1;
    if (fd < 0 || ftruncate(fd, size) < 0)
        err(EXIT_FAILURE, "cannot make the file");
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map the file");
    close(fd);
    memcpy(mapping, text, size);
    return EXIT_SUCCESS;
}

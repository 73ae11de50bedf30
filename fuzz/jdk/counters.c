// The edge counters of an instrumented libjvm.so, as files that another process can read and clear.
//
// Clang's instrumentation calls these two functions once, as libjvm.so is loaded. If the variable
// JITFUZZ_EDGES names a path, they make two files, and otherwise they do nothing:
//
//   PATH.counters  the memory pages that hold the counters, one byte for each edge. It stays mapped.
//   PATH.places    text: the path of libjvm.so, the offset of the first counter in those pages, and
//                  then each counter's address within libjvm.so, in hexadecimal, one to a line.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *prefix;
static uintptr_t first_counter;

static void fail(const char *path) {
    perror(path);
    abort();
}

void __sanitizer_cov_8bit_counters_init(char *start, char *stop) {
    if (prefix != NULL || (prefix = getenv("JITFUZZ_EDGES")) == NULL) {
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.counters", prefix);
    uintptr_t page = sysconf(_SC_PAGESIZE);
    first_counter = (uintptr_t) start % page;
    char *pages = start - first_counter;
    ssize_t length = (stop - pages + page - 1) / page * page;
    // The first and the last page hold other data too, so the file starts as a copy. No other thread
    // can change that data yet.
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || write(file, pages, length) != length
            || mmap(pages, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
        fail(path);
    }
    close(file);
}

// The table has two words for each counter: its address, and flags.
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *stop) {
    static int is_written;
    Dl_info library;
    if (prefix == NULL || is_written++ || !dladdr(start, &library)) {
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.places", prefix);
    FILE *file = fopen(path, "w");
    if (file == NULL) {
        fail(path);
    }
    fprintf(file, "%s\n%lx\n", library.dli_fname, (unsigned long) first_counter);
    for (const uintptr_t *entry = start; entry < stop; entry += 2) {
        fprintf(file, "%lx\n", (unsigned long) (*entry - (uintptr_t) library.dli_fbase));
    }
    if (fclose(file) != 0) {
        fail(path);
    }
}

/*
 * A disk whose sync takes at least 2 ms, for the benchmark. Loaded into a broker with LD_PRELOAD.
 *
 * Every fsync, fdatasync and msync does its real work, waits out the rest of the 2 ms, and adds one
 * to the 64-bit counter in the file named by SYNC_COUNTER_FILE, which the benchmark reads.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SYNC_NANOS = 2000000, SECOND_NANOS = 1000000000 };

static _Atomic uint64_t *counter;
static int (*real_fsync)(int);
static int (*real_fdatasync)(int);
static int (*real_msync)(void *, size_t, int);

__attribute__((constructor)) static void load(void) {
  real_fsync = dlsym(RTLD_NEXT, "fsync");
  real_fdatasync = dlsym(RTLD_NEXT, "fdatasync");
  real_msync = dlsym(RTLD_NEXT, "msync");

  const char *path = getenv("SYNC_COUNTER_FILE");
  int file = path ? open(path, O_RDWR) : -1;
  counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (counter == MAP_FAILED) {
    perror("slow_sync: cannot map the file named by SYNC_COUNTER_FILE");
    exit(1);
  }
  close(file);
}

static struct timespec deadline(void) {
  struct timespec at;
  clock_gettime(CLOCK_MONOTONIC, &at);
  at.tv_nsec += SYNC_NANOS;
  at.tv_sec += at.tv_nsec / SECOND_NANOS;
  at.tv_nsec %= SECOND_NANOS;
  return at;
}

/* clock_nanosleep returns its error, so errno stays that of the real call. */
static int finish(struct timespec at, int result) {
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL) == EINTR) {
  }
  atomic_fetch_add(counter, 1);
  return result;
}

int fsync(int file) {
  struct timespec at = deadline();
  return finish(at, real_fsync(file));
}

int fdatasync(int file) {
  struct timespec at = deadline();
  return finish(at, real_fdatasync(file));
}

int msync(void *address, size_t length, int flags) {
  struct timespec at = deadline();
  return finish(at, real_msync(address, length, flags));
}

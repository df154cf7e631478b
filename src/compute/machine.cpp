#include "compute/machine.hpp"

#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "compute/memory.hpp"

// Where there is no limit, each file is missing or says "max".

namespace recsys::compute {

size_t usable_memory() {
  const size_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, physical) : physical;
}

size_t usable_cores() {
  const size_t cores = tbb::info::default_concurrency();
  size_t quota = 0;
  size_t period = 0;
  return std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period ? std::min(ceil_div(quota, period), cores) : cores;
}

}  // namespace recsys::compute

#include "compute/machine.hpp"

#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "compute/memory.hpp"

namespace recsys::compute {
namespace {

using std::filesystem::path;

/// The folders of this process's control groups, and of all above them. Version 1 has a tree for each controller.
std::vector<path> groups(const std::string& root, const std::string& controller) {
  std::vector<path> folders;
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string tree, controllers, group;
       getline(lines, tree, ':') && getline(lines, controllers, ':') && getline(lines, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    folders.emplace_back(root + "/sys/fs/cgroup/" + (controllers.empty() ? "" : controller));
    for (const path& step : path(group).relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

/// The positive numbers that the files start with. Where there is no limit, a file is missing or says "max" or -1.
std::vector<size_t> limits_in(const path& folder, std::initializer_list<const char*> files) {
  std::vector<size_t> numbers;
  for (const char* const file : files) {
    std::ifstream text(folder / file);
    text.imbue(std::locale::classic());
    for (int64_t number = 0; text >> number && number > 0;) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

size_t usable_memory(const std::string& root) {
  size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const path& group : groups(root, "memory")) {
    for (const size_t limit : limits_in(group, {"memory.max", "memory.limit_in_bytes"})) bytes = std::min(bytes, limit);
  }
  return bytes;
}

size_t usable_cores(const std::string& root) {
  size_t cores = tbb::info::default_concurrency();
  for (const path& group : groups(root, "cpu")) {
    const std::vector<size_t> share = limits_in(group, {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"});
    if (share.size() == 2) cores = std::min(cores, ceil_div(share[0], share[1]));
  }
  return cores;
}

}  // namespace recsys::compute

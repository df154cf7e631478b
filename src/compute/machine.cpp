#include "compute/machine.hpp"

#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "compute/memory.hpp"

namespace recsys::compute {
namespace {

/// The folders of this process's control groups, and of all above them. Version 1 has a tree for each controller.
std::vector<std::string> groups(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string tree, controllers, group;
       getline(lines, tree, ':') && getline(lines, controllers, ':') && getline(lines, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    // Not std::filesystem::path, whose appending does not survive a failed allocation in libstdc++ 12.
    const std::string top = root + "/sys/fs/cgroup/" + (controllers.empty() ? "" : controller);
    if (!group.ends_with('/')) group += '/';
    for (size_t end = 0; (end = group.find('/', end)) != std::string::npos;)
      folders.push_back(top + group.substr(0, ++end));
  }
  return folders;
}

/// The positive numbers that the files start with. Where there is no limit, a file is missing or says "max" or -1.
std::vector<size_t> limits_in(const std::string& folder, std::initializer_list<const char*> files) {
  std::vector<size_t> numbers;
  for (const char* const file : files) {
    std::ifstream text(folder + file);
    text.imbue(std::locale::classic());
    for (int64_t number = 0; text >> number && number > 0;) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

size_t usable_memory(const std::string& root) {
  size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const std::string& group : groups(root, "memory")) {
    for (const size_t limit : limits_in(group, {"memory.max", "memory.limit_in_bytes"})) bytes = std::min(bytes, limit);
  }
  return bytes;
}

size_t usable_cores(const std::string& root) {
  size_t cores = tbb::info::default_concurrency();
  for (const std::string& group : groups(root, "cpu")) {
    const std::vector<size_t> share = limits_in(group, {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"});
    if (share.size() == 2) cores = std::min(cores, ceil_div(share[0], share[1]));
  }
  return cores;
}

}  // namespace recsys::compute

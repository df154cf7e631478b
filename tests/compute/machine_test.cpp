#include "compute/machine.hpp"

#include <doctest/doctest.h>

#include <map>
#include <vector>

#include "support/scratch.hpp"

namespace recsys::test {

TEST_CASE("the cores and the memory are the least that any control group above the process allows") {
  struct Case {
    std::string membership;
    std::map<std::string, std::string> files;
    size_t cores;
    size_t bytes;
  };
  const size_t all_cores = compute::usable_cores("/nowhere");
  const size_t all_bytes = compute::usable_memory("/nowhere");
  const std::vector<Case> cases{
      {"0::/\n", {{"cpu.max", "max 100000\n"}, {"memory.max", "max\n"}}, all_cores, all_bytes},
      {"0::/\n", {{"cpu.max", "50000 100000\n"}, {"memory.max", "1000\n"}}, 1, 1000},
      {"0::/\n", {{"cpu.max", "150000 100000\n"}}, std::min<size_t>(2, all_cores), all_bytes},
      // A service of systemd's, in a slice with tighter limits than its own.
      {"0::/shop.slice/web.service\n",
       {{"shop.slice/cpu.max", "100000 100000\n"},
        {"shop.slice/memory.max", "2000\n"},
        {"shop.slice/web.service/cpu.max", "400000 100000\n"},
        {"shop.slice/web.service/memory.max", "3000\n"},
        {"other.slice/memory.max", "1\n"}},
       1,
       2000},
      // Version 1 in a container, which sees its own group at the root.
      {"4:memory:/docker/a\n3:cpuset:/b\n2:cpu,cpuacct:/docker/a\n",
       {{"cpu/cpu.cfs_quota_us", "100000\n"},
        {"cpu/cpu.cfs_period_us", "100000\n"},
        {"memory/memory.limit_in_bytes", "4000\n"}},
       1,
       4000},
      {"2:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}, all_cores, all_bytes},
  };
  for (const Case& one : cases) {
    const Scratch root;
    const auto write = [&](const std::string& name, const std::string& text) {
      std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
      write_file(root.path(name), text);
    };
    write("proc/self/cgroup", one.membership);
    for (const auto& [name, text] : one.files) write("sys/fs/cgroup/" + name, text);
    INFO("case ", &one - cases.data());
    CHECK(compute::usable_cores(root.path("")) == one.cores);
    CHECK(compute::usable_memory(root.path("")) == one.bytes);
  }
}

}  // namespace recsys::test

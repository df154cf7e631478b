#include "compute/dispatch.hpp"
// Highway's configuration comes first.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "compute/cpu.hpp"

namespace recsys::compute {
namespace {

struct Path {
  std::string_view name;
  int64_t target;
};

constexpr std::array<Path, 5> kPaths{{{"avx512-vnni", HWY_AVX3_DL},
                                      {"avx512", HWY_AVX3},
                                      {"avx2", HWY_AVX2},
                                      {"sse4", HWY_SSE4},
                                      {"baseline", HWY_STATIC_TARGET}}};

struct Choice {
  Choice() {
    const char* const wanted = std::getenv("RECSYS_CPU");
    const auto paths = cpu_paths();
    const auto found = std::ranges::find(paths, wanted != nullptr ? wanted : "");
    use(found != paths.end() ? *found : paths.front());
  }

  void use(std::string_view path_name) {
    const Path& path = *std::ranges::find(kPaths, path_name, &Path::name);
    name = path.name;
    target.Update(path.target);
  }

  std::string_view name;
  hwy::ChosenTarget target;
};

Choice& choice() {
  static Choice instance;
  return instance;
}

}  // namespace

std::vector<std::string_view> cpu_paths() {
  const int64_t usable = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET;
  std::vector<std::string_view> names;
  for (const Path& path : kPaths) {
    if ((usable & path.target) != 0) names.push_back(path.name);
  }
  return names;
}

std::string_view cpu_path() { return choice().name; }

void use_cpu_path(std::string_view path) { choice().use(path); }

hwy::ChosenTarget& chosen_target() { return choice().target; }

}  // namespace recsys::compute

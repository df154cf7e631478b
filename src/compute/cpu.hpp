#pragma once

#include <string_view>
#include <vector>

namespace recsys::compute {

/// The SIMD paths that this CPU can run, best first, out of "avx512-vnni", "avx512", "avx2", "sse4" and "baseline".
std::vector<std::string_view> cpu_paths();

/// The path in use: the best one, unless the environment variable RECSYS_CPU names another that this CPU can run.
std::string_view cpu_path();

/// For tests: switches every kernel to one of `cpu_paths()`. No kernel may be running.
void use_cpu_path(std::string_view path);

}  // namespace recsys::compute

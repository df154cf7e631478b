// Fuzzes the target that RECSYS_FUZZ_TARGET names. Its seeds go into the folder RECSYS_FUZZ_SEEDS.

#include <cstdlib>

#include "support/scratch.hpp"
#include "target.hpp"

namespace {
const recsys::test::Target* target = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* const name = std::getenv("RECSYS_FUZZ_TARGET");
  target = &recsys::test::target_named(name != nullptr ? name : "");
  if (const char* const folder = std::getenv("RECSYS_FUZZ_SEEDS")) {
    for (size_t count = 0; const std::string& seed : target->seeds()) {
      recsys::test::write_file(std::string(folder) + "/seed-" + std::to_string(count++), seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  target->read({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

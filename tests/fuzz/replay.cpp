// Gives each target its seeds, whole, cut short and with a byte changed. `recsys_fuzz TARGET FILE...` gives it files.

#include <iostream>

#include "base/random.hpp"
#include "support/scratch.hpp"
#include "target.hpp"

int main(int argc, char** argv) {
  using namespace recsys::test;
  for (int i = 2; i < argc; ++i) target_named(argv[1]).read(read_file(argv[i]));
  if (argc > 1) return 0;

  recsys::Random random(1);
  for (const char* name : {"rules", "options", "model", "import", "arrow"}) {
    const Target& target = target_named(name);
    const std::vector<std::string> seeds = target.seeds();
    std::cout << name << ": " << seeds.size() << " seeds\n" << std::flush;
    for (std::string seed : seeds) {
      target.read(seed);
      target.read(seed.substr(0, random.below(seed.size())));
      seed[random.below(seed.size())] ^= static_cast<char>(1 << random.below(8));
      target.read(seed);
    }
  }
}

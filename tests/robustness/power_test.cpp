// A power loss keeps what was synced, and any part of what was not.

#include <doctest/doctest.h>

#include <map>

#include "base/random.hpp"
#include "disk.hpp"
#include "form.hpp"
#include "ledger.hpp"
#include "support/scratch.hpp"

namespace recsys::test {
namespace {

using enum Disk::Request::Kind;

struct Change {
  Disk::Request::Kind kind;
  std::string file;
  size_t offset;
  std::string bytes;
  uint64_t acknowledged;  ///< The steps that had returned when it was asked for.
};

/// All that the steps do to the disk. Closing now and then brings a checkpoint.
std::vector<Change> record(uint64_t steps, const std::string& durability) {
  const Scratch scratch;
  std::vector<Change> changes;
  uint64_t done = 0;
  const Disk disk([&](const Disk::Request& request) {
    if (request.kind >= kWrite) {
      changes.push_back({request.kind, std::filesystem::path(request.path).filename(),
                         static_cast<size_t>(request.offset), std::string(request.bytes), done});
    }
    return 0;
  });
  while (done < steps) {
    const Engine engine(scratch.path(), {{"threads", 1}, {"durability", durability}});
    for (int left = 7; left > 0 && done < steps; --left, ++done) Ledger::write(engine, done);
  }
  return changes;
}

class File {
 public:
  void take(const Change& change) {
    if (change.kind == kSync) {
      synced_ = after_power_loss([] { return true; });
      unsynced_.clear();
    } else {
      unsynced_.push_back(&change);
    }
  }

  /// `survives` decides for each sector of each write that was not synced.
  std::string after_power_loss(const std::function<bool()>& survives) const {
    constexpr size_t kSector = 4096;
    std::string bytes = synced_;
    for (const Change* change : unsynced_) {
      if (change->kind == kTruncate && survives()) bytes.resize(change->offset);
      for (size_t start = 0, size = 0; start < change->bytes.size(); start += size) {
        const size_t place = change->offset + start;
        size = std::min(kSector - place % kSector, change->bytes.size() - start);
        if (!survives()) continue;
        bytes.resize(std::max(bytes.size(), place + size));
        bytes.replace(place, size, change->bytes, start, size);
      }
    }
    return bytes;
  }

 private:
  std::string synced_;
  std::vector<const Change*> unsynced_;
};

/// Cuts the power before each change, and returns how often an acknowledged step was lost.
size_t losses_with(const std::string& durability) {
  const std::vector<Change> changes = record(is_long_form() ? 30 : 9, durability);
  std::map<std::string, File> files;
  Random random(1);
  size_t cuts = 0;
  size_t losses = 0;
  for (const Change& change : changes) {
    for (const float share : {0.0F, 0.5F, 0.98F}) {
      if (!is_long_form() && random.below(8) != 0) continue;
      const Scratch scratch;
      for (const auto& [name, file] : files) {
        write_file(scratch.path(name), file.after_power_loss([&] { return random.uniform() < share; }));
      }
      const Disk with_no_syncs([](const Disk::Request&) { return 0; });
      INFO("before change ", &change - changes.data(), ", with ", share, " of the unsynced sectors");
      const uint64_t stored = Ledger::steps_in(Engine(scratch.path(), {{"threads", 1}}));
      REQUIRE(stored <= change.acknowledged + 1);
      losses += stored < change.acknowledged ? 1 : 0;
      ++cuts;
    }
    if (change.kind == kDelete) {
      files.erase(change.file);
    } else {
      files[change.file].take(change);
    }
  }
  if (is_long_form()) MESSAGE("durability ", durability, ": ", cuts, " power cuts, ", losses, " with a loss");
  return losses;
}

}  // namespace

TEST_SUITE("power") {
  TEST_CASE("a power loss takes nothing that was acknowledged") { CHECK(losses_with("full") == 0); }

  TEST_CASE("with the durability of a process, it takes the latest writes, each whole, and leaves a file that opens") {
    CHECK(losses_with("process") > 0);
  }
}

}  // namespace recsys::test

// A large shop's whole way, through the C ABI and a file; and what each thing in an engine takes of memory.

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <ctime>
#include <filesystem>
#include <fstream>

#include "audience.hpp"
#include "driver.hpp"

namespace recsys::bench {
namespace {

constexpr size_t kBatch = 100'000;
constexpr double kStart = 1.7e9;

/// A letter and nine digits.
class Id {
 public:
  const char* spell(char letter, uint32_t number) {
    std::to_chars(text_.begin(), text_.end(), uint64_t{1'000'000'000} + number);
    text_[0] = letter;
    return text_.data();
  }

 private:
  std::array<char, 11> text_{};
};

struct Batch {
  /// `pair_at(i)` gives the user and the item of event `i`, for `count` events from `first` on.
  template <class PairAt>
  void fill(size_t first, size_t count, PairAt pair_at) {
    events.resize(count);
    for (size_t i = 0; i < count; ++i) {
      const auto [user, item] = pair_at(first + i);
      events[i] = {.user = users[i].spell('u', user), .item = items[i].spell('i', item)};
      events[i].time = kStart + std::floor(static_cast<double>(first + i) / 4);
    }
  }

  std::vector<Id> users{kBatch}, items{kBatch};
  std::vector<recsys_event> events;
};

/// Adds up the time of what it is given to run.
struct Stage {
  template <class Work>
  void run(Work work) {
    const Stopwatch clock;
    const std::clock_t before = std::clock();
    work();
    seconds += clock.seconds();
    cpu_seconds += static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  }

  Json figures() const {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return {{"seconds", seconds}, {"cpu_seconds", cpu_seconds}, {"peak_bytes", 1024 * usage.ru_maxrss}};
  }

  double seconds = 0;
  double cpu_seconds = 0;
};

/// Making the events up is not timed.
Json import_shop(const Engine& engine, size_t events, uint32_t users, uint32_t items) {
  Random random(1);
  const Audience audience(users, random.fork(0));
  const auto mass_up_to = [](double rank) { return std::pow(rank + kZipfOffset, 1 - kZipfPower); };
  const auto draw = [&, least = mass_up_to(0), most = mass_up_to(items)](size_t) {
    const double mass = std::lerp(least, most, static_cast<double>(random.bits()) * 0x1p-64);
    const auto item = static_cast<uint32_t>(std::pow(mass, 1 / (1 - kZipfPower)) - kZipfOffset);
    Random traits(item);
    const uint32_t niche = skewed(kNiches, traits);
    return std::pair(audience.draw(niche, skewed(kStyles, traits), random), item);
  };

  Stage stage;
  recsys_import* load = nullptr;
  call(recsys_import_begin, engine.get(), nullptr, &load);
  Batch batch;
  for (size_t first = 0; first < events; first += kBatch) {
    batch.fill(first, std::min(kBatch, events - first), draw);
    stage.run(
        [&] { call(recsys_import_append, load, batch.events.data(), batch.events.size(), sizeof(recsys_event)); });
  }
  stage.run([&] { call(recsys_import_commit, load, nullptr); });
  return stage.figures();
}

/// One user in 500 asks for ten items, one after another. Every other one has just clicked.
Json serve(const Engine& engine, uint32_t users) {
  recsys_result* result = nullptr;
  call(recsys_result_create, &result);
  Stage stage;
  stage.run([&] {
    Random random(2);
    for (uint32_t query = 0; query < users / 500; ++query) {
      Id user;
      Id item;
      const char* const click = item.spell('i', random.below(1000));
      const recsys_request request{.size = sizeof request,
                                   .user = user.spell('u', random.below(users)),
                                   .history = &click,
                                   .history_count = query % 2};
      call(recsys_recommend, engine.get(), &request, result);
    }
  });
  recsys_result_free(result);
  Json figures = stage.figures();
  figures["queries"] = users / 500;
  return figures;
}

double resident_bytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

}  // namespace

Json scale(const Json& arguments) {
  const std::string path = arguments.at("path");
  const size_t events = arguments.at("events");
  const uint32_t users = arguments.at("users");
  Engine engine = open(path.c_str(), arguments);
  Json figures{{"import", import_shop(engine, events, users, arguments.at("items"))}};
  malloc_trim(0);  // Of the generator's lists.
  Stage training;
  training.run([&] { figures["notes"] = fit(engine, arguments)["notes"]; });
  figures["train"] = training.figures();
  figures["serve"] = serve(engine, users);

  engine.reset();
  Stage reopening;
  reopening.run([&] { engine = open(path.c_str(), arguments); });
  figures.update({{"reopen", reopening.figures()},
                  {"serving_bytes", resident_bytes()},
                  {"file_bytes", std::filesystem::file_size(path)}});
  return figures;
}

/// Each figure is the growth of the process over many of one thing, in bytes for each.
Json footprint(const Json& arguments) {
  constexpr uint32_t kOwners = 500'000;
  const Engine engine = open(arguments.at("path").get<std::string>().c_str(), arguments);
  Batch batch;
  Random random(1);
  const auto growth_by = [&](size_t count, auto add_batch) {
    const double before = resident_bytes();
    for (size_t first = 0; first < count; first += kBatch) add_batch(first);
    return (resident_bytes() - before) / static_cast<double>(count);
  };
  const auto put = [&](decltype(recsys_put_items) function, char letter, auto attributes_of) {
    return growth_by(kOwners, [&](size_t first) {
      std::vector<std::string> texts(kBatch);
      std::vector<recsys_attributes> rows(kBatch);
      for (uint32_t i = 0; i < kBatch; ++i) {
        rows[i] = {batch.items[i].spell(letter, first + i), (texts[i] = attributes_of()).c_str()};
      }
      call(function, engine.get(), rows.data(), rows.size(), sizeof rows[0]);
    });
  };
  const auto add_events = [&](size_t count, auto pair_at) {
    return growth_by(count, [&](size_t first) {
      batch.fill(first, kBatch, pair_at);
      add(engine, batch.events);
    });
  };

  Json figures;
  add_events(kBatch, [](size_t) { return std::pair(0, 0); });
  figures["user"] = add_events(kOwners, [](size_t i) { return std::pair(i, 0); });
  figures["item"] = add_events(kOwners, [](size_t i) { return std::pair(0, i); });
  figures["event"] =
      add_events(20 * kOwners, [&](size_t) { return std::pair(random.below(kOwners), random.below(kOwners)); });
  figures["attributes"] = put(recsys_put_items, 'i', [&] {
    const auto word = [&] { return "word" + std::to_string(random.below(5000)); };
    return Json{{"title", word() + " " + word() + " " + word()},
                {"brand", word()},
                {"tags", Json::array({word(), word()})},
                {"price", random.below(500)},
                {"in_stock", true}}
        .dump();
  });
  return figures;
}

}  // namespace recsys::bench

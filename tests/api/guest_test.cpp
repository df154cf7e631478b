// What a host can count on: a warm query allocates nothing, and one thread means one thread.

#include <doctest/doctest.h>
#include <malloc.h>

#include <cstdlib>
#include <filesystem>
#include <thread>

#include "support/shop.hpp"

namespace {
thread_local size_t allocations = 0;
}

// The sanitizers bring an operator new of their own.
#ifndef RECSYS_SANITIZED
[[gnu::noinline]] void* operator new(size_t size) {
  ++allocations;
  if (void* const memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }
constexpr bool kCountsAllocations = true;
#else
constexpr bool kCountsAllocations = false;
#endif

namespace recsys::test {

TEST_CASE("a warm query allocates nothing" * doctest::skip(!kCountsAllocations)) {
  const Engine engine;
  engine.add(Shop().events());
  recsys_result* result = nullptr;
  recsys_result_create(&result, nullptr);
  const char* const item = "item-3";
  const std::array<recsys_request, 3> requests{{
      {.size = sizeof(recsys_request), .user = "user-1", .rules = R"({"seen": "allow", "slot": "default"})"},
      {.size = sizeof(recsys_request), .user = "user-2", .history = &item, .history_count = 1},
      {.size = sizeof(recsys_request), .similar_to = &item, .similar_to_count = 1, .count = 100},
  }};
  const auto allocations_in_queries = [&] {
    const size_t before = allocations;
    int failures = 0;
    for (const recsys_request& request : requests)
      failures += recsys_recommend(engine.get(), &request, result, nullptr);
    const size_t made = allocations - before;
    CHECK(failures == 0);
    return made;
  };
  CHECK(allocations_in_queries() > 0);
  for (const char* model : {"popular", "item-knn", "session-knn", "ease", "als"}) {
    engine.train({{"model", model}});
    allocations_in_queries();
    CHECK_MESSAGE(allocations_in_queries() == 0, model);
  }
  recsys_result_free(result);
}

TEST_CASE("a result gives back the memory of one huge query" * doctest::skip(!kCountsAllocations)) {
  constexpr size_t kItems = 20000;
  const Engine engine("", {{"threads", 1}});
  Events events;
  for (size_t item = 0; item < kItems; ++item) events.push_back({.user = "user", .item = std::to_string(item)});
  engine.add(events);

  // What freeing a result frees, after a batch of lists and then, perhaps, a short list.
  const auto bytes_held = [&](size_t lists, uint64_t length, bool then_short) {
    const auto allocated = [] { return static_cast<ptrdiff_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    const std::vector requests(lists, recsys_request{.count = length});
    const recsys_request short_list{.size = sizeof short_list};
    recsys_result* result = nullptr;
    recsys_result_create(&result, nullptr);
    CHECK(recsys_recommend_batch(engine.get(), requests.data(), lists, sizeof short_list, result, nullptr) ==
          RECSYS_OK);
    if (then_short) CHECK(recsys_recommend(engine.get(), &short_list, result, nullptr) == RECSYS_OK);
    CHECK(recsys_result_answer(result, 0)->count == (then_short ? 10 : length));
    const ptrdiff_t before = allocated();
    recsys_result_free(result);
    return before - allocated();
  };
  for (const auto& [lists, length] : {std::pair<size_t, size_t>(1, kItems), {3, kItems}, {3000, 10}}) {
    CHECK(bytes_held(lists, length, false) > 800'000);
    CHECK(bytes_held(lists, length, true) < 20'000);
  }
}

TEST_CASE("a thread may still ask from its exit handlers") {
  const Engine engine;
  engine.add(Shop().events());
  engine.train({{"model", "als"}});
  std::vector<Answer> answers;
  std::function ask = [&] { answers.push_back(engine.recommend({.history = {Shop::item(1)}})); };
  pthread_key_t key{};
  pthread_key_create(&key, [](void* function) { (*static_cast<decltype(ask)*>(function))(); });
  std::jthread([&] {
    ask();
    pthread_setspecific(key, &ask);
  }).join();
  pthread_key_delete(key);
  CHECK(answers.at(1) == answers.at(0));
}

TEST_CASE("an engine with one thread starts none") {
  const auto thread_count = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  const auto before = thread_count();
  const Engine engine("", {{"threads", 1}});
  engine.add(Shop().events());
  for (const char* model : {"ease", "als"}) engine.train({{"model", model}});
  engine.recommend_batch(std::vector<Ask>(100));
  CHECK(thread_count() <= before);
}

}  // namespace recsys::test

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include "support/scratch.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

using Floats = std::vector<float>;

const Shop kShop;
constexpr size_t kFactors = 6;  // No multiple of a register's width.

struct Block {
  recsys_als_block to_abi(uint64_t step, const Floats& fixed) {
    return {sizeof(recsys_als_block),
            step,
            number,
            starts.data(),
            starts.size(),
            columns.data(),
            columns.size(),
            confidences.data(),
            confidences.size(),
            fixed.data(),
            fixed.size(),
            vectors.data(),
            vectors.size(),
            gram.data(),
            gram.size()};
  }

  void add_row(const std::map<uint32_t, float>& likes) {
    for (const auto& [column, confidence] : likes) {
      columns.push_back(column);
      confidences.push_back(confidence);
    }
    starts.push_back(columns.size());
    vectors.resize(vectors.size() + kFactors);
  }

  uint64_t number = 0;
  std::vector<uint32_t> starts{0}, columns;
  Floats confidences, vectors, gram = Floats(kFactors * kFactors);
};

void solve(const Json& plan, const recsys_als_block& block) {
  call([&](auto error) { return recsys_als_solve(plan.dump().c_str(), &block, error); });
}

Json plan_for(const Json& options) {
  char* plan = nullptr;
  call([&](auto error) { return recsys_als_plan(options.dump().c_str(), &plan, error); });
  return take_json(plan);
}

Json store(const Engine& engine, const Json& plan, const Ids& items, const Floats& vectors) {
  std::vector<const char*> ids;
  for (const std::string& item : items) ids.push_back(item.c_str());
  char* report = nullptr;
  call([&](auto error) {
    return recsys_als_store(engine.get(), nullptr, plan.dump().c_str(), ids.data(), ids.size(), vectors.data(),
                            vectors.size(), &report, error);
  });
  return take_json(report);
}

void put_popularity(const Engine& engine, const Json& rows, uint64_t events) {
  std::deque<std::string> strings;
  std::vector<recsys_attributes> array;
  for (const Json& row : rows) {
    array.push_back({strings.emplace_back(row["id"]).c_str(), strings.emplace_back(row["attributes"].dump()).c_str()});
  }
  call([&](auto error) {
    return recsys_put_popularity(engine.get(), array.data(), array.size(), sizeof array[0], events, error);
  });
}

/// The events of every other user.
Events half(size_t which) {
  Events events = kShop.events();
  std::erase_if(events, [&](const Event& event) { return kShop.aisle_of(event.user) % 2 != which; });
  return events;
}

/// The shop's likes, read from two engines, with two blocks on each side.
struct Cluster {
  Cluster() {
    std::map<std::string, uint32_t> numbers;
    std::vector<std::map<uint32_t, float>> by_item;
    uint32_t visitor = 0;
    size_t likes = 0;
    double confidence = 0;
    for (size_t which = 0; which < 2; ++which) {
      const Engine engine;
      engine.add(half(which));
      for (const Json& row : engine.scan({{"what", "likes"}})) {
        std::map<uint32_t, float> own;
        for (size_t i = 0; i < row["items"].size(); ++i, ++likes) {
          const auto [item, is_new] = numbers.try_emplace(row["items"][i], numbers.size());
          if (is_new) ids.push_back(item->first);
          by_item.resize(ids.size());
          confidence += by_item[item->second][visitor] = own[item->second] = row["confidences"][i];
        }
        visitors[which].add_row(own);
        ++visitor;
      }
    }
    for (size_t item = 0; item < ids.size(); ++item) items[item < ids.size() / 3 ? 0 : 1].add_row(by_item[item]);
    items[1].number = 1;
    plan = plan_for({{"options", {{"factors", kFactors}}},
                     {"visitors", visitor},
                     {"items", ids.size()},
                     {"likes", likes},
                     {"confidence", confidence}});
    step(RECSYS_ALS_START);
  }

  static Floats vectors_of(const std::array<Block, 2>& side) {
    Floats all = side[0].vectors;
    all.insert(all.end(), side[1].vectors.begin(), side[1].vectors.end());
    return all;
  }

  void step(uint64_t step) {
    const auto& other = step == RECSYS_ALS_VISITORS ? items : visitors;
    for (Block& block : step == RECSYS_ALS_VISITORS ? visitors : items) {
      std::ranges::transform(other[0].gram, other[1].gram, block.gram.begin(), std::plus());
      solve(plan, block.to_abi(step, vectors_of(other)));
    }
  }

  Ids ids;
  std::array<Block, 2> visitors, items;
  Json plan;
};

/// The steepest slope of the objective in any vector of the block, from its definition.
double steepest_slope(const Json& plan, const Block& block, const Floats& fixed) {
  const double mean = plan["confidence"].get<double>() / plan["likes"].get<double>();
  const size_t others = fixed.size() / kFactors;
  double steepest = 0;
  for (size_t row = 0; row + 1 < block.starts.size(); ++row) {
    const float* const vector = &block.vectors[row * kFactors];
    std::array<double, kFactors> slope{};
    double total_weight = 0;
    const auto add_pair = [&](size_t other, double weight, double target) {
      const double error = std::inner_product(vector, vector + kFactors, &fixed[other * kFactors], -target);
      for (size_t k = 0; k < kFactors; ++k) slope[k] += weight * error * fixed[other * kFactors + k];
      total_weight += weight;
    };
    for (size_t other = 0; other < others; ++other) add_pair(other, plan["options"]["unobserved_weight"], 0);
    for (size_t i = block.starts[row]; i < block.starts[row + 1]; ++i)
      add_pair(block.columns[i], block.confidences[i] / mean, 1);
    const double lambda = plan["options"]["regularization"].get<double>() * total_weight;
    for (size_t k = 0; k < kFactors; ++k) steepest = std::max(steepest, std::abs(slope[k] + lambda * vector[k]));
  }
  return steepest;
}

}  // namespace

TEST_CASE("a scan of likes gives each visitor's confidences") {
  const Engine engine;
  engine.add({{.session = "s", .item = "tea"},
              {.user = "ann", .session = "s", .item = "cup", .type = "purchase"},
              {.user = "bob", .item = "tea", .rating = 1},
              {.session = "t", .item = "cup"}});
  CHECK(engine.scan({{"what", "likes"}}) ==
        Json{{{"items", Ids{"tea", "cup"}}, {"confidences", {1, 1 + std::log(3.0F)}}},
             {{"items", Ids{"cup"}}, {"confidences", {1}}}});
}

TEST_CASE("steps on a block reach the minimum of the objective") {
  Cluster cluster;
  CHECK(cluster.items[0].vectors[0] != cluster.items[1].vectors[0]);
  for (const uint64_t step : {RECSYS_ALS_VISITORS, RECSYS_ALS_ITEMS}) {
    const Block& block = (step == RECSYS_ALS_VISITORS ? cluster.visitors : cluster.items)[1];
    const Floats fixed = Cluster::vectors_of(step == RECSYS_ALS_VISITORS ? cluster.items : cluster.visitors);
    const double before = steepest_slope(cluster.plan, block, fixed);
    for (int i = 0; i < 6; ++i) cluster.step(step);
    CHECK(steepest_slope(cluster.plan, block, fixed) < 1e-4 * before);
  }
}

TEST_CASE("als in blocks chooses one engine's options, and gives an ordinary model that ranks alike") {
  const Engine single;
  single.add(kShop.events());
  const Json chosen = single.train({{"model", "als"}, {"options", {{"factors", kFactors}}}})["recipe"]["options"];
  Cluster cluster;
  CHECK(cluster.plan["options"] == chosen);
  CHECK(plan_for(cluster.plan) == cluster.plan);
  for (int epoch = 0; epoch < chosen["epochs"]; ++epoch) {
    cluster.step(RECSYS_ALS_VISITORS);
    cluster.step(RECSYS_ALS_ITEMS);
  }

  const Scratch scratch;
  CHECK(store(Engine(scratch.path("db")), cluster.plan, cluster.ids, Cluster::vectors_of(cluster.items))["version"] ==
        1);
  const Engine server;
  server.import_model(Engine(scratch.path("db")).export_model());
  server.add(kShop.events());
  size_t shared = 0;
  for (size_t user = 0; user < kShop.users; ++user) {
    const Answer ours = server.recommend({.user = Shop::user(user)});
    REQUIRE(ours.sources[0] == "als");
    for (const std::string& item : single.recommend({.user = Shop::user(user)}).items)
      shared += std::ranges::count(ours.items, item);
  }
  CHECK(shared > 8 * kShop.users);
}

TEST_CASE("an engine that is told the totals has the popularity of one with all events") {
  const Engine whole;
  whole.add(kShop.events());
  const Json rows = whole.scan({{"what", "popularity"}});
  const auto counts = [](const Engine& engine) {
    Json all{{"events", engine.describe()["counted_events"]}};
    for (const Json& row : engine.scan({{"what", "popularity"}}))
      all[row["id"].get<std::string>()] = {row["attributes"]["liked"], row["attributes"]["shown"]};
    return all;
  };
  CHECK(rows[0]["attributes"]["shown"] ==
        std::ranges::count(kShop.events(), rows[0]["id"].get<std::string>(), &Event::item));

  const Scratch scratch;
  {
    const Engine part(scratch.path("db"));
    part.add(half(0));
    put_popularity(part, Json::array({rows[0]}), 5);
    put_popularity(part, rows, kShop.events().size());
    CHECK(counts(part) == counts(whole));
  }
  const Engine part(scratch.path("db"));
  CHECK(part.recommend({}).items == whole.recommend({}).items);
  for (const Engine* engine : {&whole, &part}) engine->add({{.user = "new", .item = Shop::item(1)}});
  CHECK(counts(part) == counts(whole));

  CHECK(check_fails(RECSYS_INVALID_DATA, "twice", [&] { put_popularity(part, {rows[0], rows[0]}, 9); }).row == 1);
  check_fails(RECSYS_INVALID_ARGUMENT, "trend", [&] {
    put_popularity(part, R"([{"id": "a", "attributes": {"liked": 1, "shown": 1, "trend": -1}}])"_json, 9);
  });
  CHECK(counts(part) == counts(whole));
}

TEST_CASE("a wrong plan, block or table is refused, and nothing is written") {
  Cluster cluster;
  const Floats fixed = Cluster::vectors_of(cluster.items);
  using Spoil = std::function<void(Block&, recsys_als_block&)>;
  const std::vector<std::pair<std::string, Spoil>> faults{
      {"block", [](Block&, auto& abi) { abi.size = 8; }},
      {"step", [](Block&, auto& abi) { abi.step = 0; }},
      {"starts", [](Block&, auto& abi) { abi.starts_count = 0; }},
      {"starts", [](Block& block, auto&) { block.starts[0] = 1; }},
      {"starts", [](Block& block, auto&) { block.starts[3] = UINT32_MAX; }},
      {"columns", [](Block& block, auto&) { ++block.starts.back(); }},
      {"columns", [&](Block& block, auto&) { block.columns[5] = cluster.ids.size(); }},
      {"columns", [](Block&, auto& abi) { abi.columns = nullptr; }},
      {"confidences", [](Block&, auto& abi) { --abi.confidences_count; }},
      {"confidences", [](Block& block, auto&) { block.confidences[2] = NAN; }},
      {"fixed", [](Block&, auto& abi) { --abi.fixed_count; }},
      {"vectors", [](Block&, auto& abi) { --abi.vectors_count; }},
      {"gram", [](Block&, auto& abi) { abi.gram_count -= kFactors; }},
      {"gram", [](Block& block, auto&) { block.gram[1] = INFINITY; }}};
  for (const auto& [key, spoil] : faults) {
    Block block = cluster.visitors[0];
    recsys_als_block abi = block.to_abi(RECSYS_ALS_VISITORS, fixed);
    spoil(block, abi);
    CHECK(check_fails(RECSYS_INVALID_ARGUMENT, key, [&] { solve(cluster.plan, abi); }).key == key);
    CHECK(block.vectors == cluster.visitors[0].vectors);
  }
  Block huge = cluster.visitors[0];
  huge.vectors[0] = 1e30F;
  check_fails(RECSYS_DIVERGED, "diverged", [&] { solve(cluster.plan, huge.to_abi(RECSYS_ALS_VISITORS, fixed)); });
  solve(cluster.plan, Block().to_abi(RECSYS_ALS_ITEMS, {}));

  for (const char* const key : {"visitors", "items", "likes", "confidence", "options", "epochs"}) {
    Json plan = cluster.plan;
    plan[key] = 0;
    check_fails(RECSYS_INVALID_ARGUMENT, "", [&] { plan_for(plan); });
  }

  const Engine engine;
  Ids twice = cluster.ids;
  twice[4] = twice[0];
  CHECK(check_fails(RECSYS_INVALID_ARGUMENT, "items", [&] { store(engine, cluster.plan, twice, fixed); }).row == 4);
  check_fails(RECSYS_INVALID_ARGUMENT, "planned", [&] { store(engine, cluster.plan, {"a"}, Floats(kFactors)); });
  check_fails(RECSYS_INVALID_ARGUMENT, "finite",
              [&] { store(engine, cluster.plan, cluster.ids, Floats(fixed.size(), NAN)); });
  CHECK(engine.describe()["items"] == 0);
}

}  // namespace recsys::test

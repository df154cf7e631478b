// Trains a model on the events of a generated shop, and writes its vectors to a file: the items, and then some users.

#include <fstream>
#include <numeric>

#include "audience.hpp"
#include "data/dataset.hpp"
#include "driver.hpp"
#include "models/recipe.hpp"

namespace recsys::bench {
namespace {

constexpr double kEventsPerItem = 14;
constexpr double kItemsPerUser = 3;

void generate(data::Dataset& dataset, uint32_t items, Random random) {
  const auto users = static_cast<uint32_t>(items / kItemsPerUser);
  for (uint32_t user = 0; user < users; ++user) dataset.add_name(data::kUsers, std::to_string(user));
  const auto view = static_cast<data::TypeId>(dataset.add_name(data::kTypes, "view"));
  const Audience audience(users, random.fork(0));

  const std::string no_names(data::kSpaces.size(), 0);
  std::vector<double> shares(items);
  for (uint32_t rank = 0; rank < items; ++rank) shares[rank] = std::pow(rank + kZipfOffset, -kZipfPower);
  random.shuffle(shares);
  const double unit = kEventsPerItem * items / std::reduce(shares.begin(), shares.end());
  for (const double share : shares) {
    const data::ItemId item{dataset.add_name(data::kItems, std::to_string(dataset.current().count(data::kItems)))};
    const uint32_t niche = skewed(kNiches, random);
    const uint32_t style = skewed(kStyles, random);
    data::EventBlock block{.names = no_names};
    block.events.resize(static_cast<size_t>(std::ceil(unit * share)), {.item = item, .type = view});
    for (data::Event& event : block.events) event.user = data::UserId{audience.draw(niche, style, random)};
    dataset.add_events(block);
  }
}

}  // namespace

Json trained_vectors(const Json& arguments) {
  data::Dataset dataset;
  generate(dataset, arguments.at("items"), Random(arguments.value("seed", 1)));
  compute::Workers workers(arguments.at("threads"));
  const models::Trained trained =
      models::Recipe::from(arguments.at("recipe")).train(dataset.snapshot(), {workers, [](std::string_view, double) {
                                                                              }});

  const auto items = trained.weights->matrix("item.vectors");
  const auto users = trained.weights->matrix("user.vectors");
  const size_t queries = arguments.at("queries");
  std::ofstream file(arguments.at("path").get<std::string>(), std::ios::binary);
  const auto write = [&](std::span<const float> row) {
    file.write(reinterpret_cast<const char*>(row.data()), static_cast<std::streamsize>(row.size_bytes()));
  };
  for (size_t item = 0; item < items.rows; ++item) write(items[item]);
  for (size_t query = 0; query < queries; ++query) write(users[query * users.rows / queries]);
  return {{"items", items.rows}, {"dims", items.cols}, {"seconds", trained.seconds}, {"notes", trained.notes}};
}

}  // namespace recsys::bench

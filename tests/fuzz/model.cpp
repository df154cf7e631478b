// Random bytes would never get past a model's checksum, or often past its header. So the input's first byte chooses a
// trained model, and each few bytes after it say how to damage its tensors, its recipe or its image. That is then
// stored with sound checksums, loaded as any stored model is, and asked. One choice is an export, which an empty engine
// imports.

#include <array>
#include <cfloat>
#include <cstring>
#include <map>

#include "api/convert.hpp"
#include "base/random.hpp"
#include "engine/slots.hpp"
#include "index/approximate_search.hpp"
#include "models/recipe.hpp"
#include "store/export_file.hpp"
#include "store/safetensors.hpp"
#include "target.hpp"

namespace recsys::test {
namespace {

using store::Tensor;
using store::Weights;

struct Specimen {
  Weights weights;
  Json recipe;
};

const Engine& shop() {
  static const Engine engine = small_shop();
  return engine;
}

/// Small, and quick to train.
Json small_recipe(std::string_view name) {
  const Json small{{"epochs", 1}, {"factors", 8}, {"units", 16}, {"sweeps", 2}, {"hidden", 8}, {"ranker_steps", 2}};
  const Json declared = Options(models::find_kind(name).options).to_json();
  Json options = Json::object();
  for (const auto& [option, value] : small.items()) {
    if (declared.value(option, Json()).is_number()) options[option] = value;
  }
  return {{"model", name}, {"options", options}};
}

const std::vector<Json>& recipes() {
  static const std::vector<Json> all = [] {
    std::vector<Json> found;
    for (const models::Kind& kind : models::all_kinds()) {
      if (kind.load != nullptr) found.push_back(small_recipe(kind.name));
    }
    Json nested = small_recipe("ensemble");
    nested["options"]["members"] = Json::array({small_recipe("ensemble"), "ease"});
    nested["options"]["raters"] = Json::array({small_recipe("mf"), small_recipe("svd++")});
    found.push_back(nested);
    return found;
  }();
  return all;
}

const Specimen& specimen(size_t number) {
  static std::map<size_t, Specimen> trained;
  number %= recipes().size();
  if (!trained.contains(number)) {
    compute::Workers workers(1);
    const auto ignore_progress = [](std::string_view, double) {};
    const models::Trained one =
        models::Recipe::from(recipes()[number]).train(shop().get()->writer.state()->data, {workers, ignore_progress});
    trained[number] = {*one.weights, one.recipe.to_json()};
  }
  return trained[number];
}

/// One step of the input.
struct Damage {
  enum Kind : uint8_t { kDrop, kRows, kCols, kValue, kAllValues, kSwap, kOption, kRecipe, kIndex, kImage, kKinds };
  static constexpr size_t kSize = 5;

  static Damage pop(std::string_view& input) {
    Damage damage{static_cast<Kind>(pop_byte(input) % kKinds), pop_byte(input), pop_byte(input), pop_byte(input)};
    damage.place += size_t{pop_byte(input)} << 8;
    return damage;
  }

  Kind kind;
  uint8_t target;
  uint8_t how;
  size_t place;
};

size_t element_size(const Tensor& tensor) { return tensor.type == "U8" ? 1 : tensor.type == "F64" ? 8 : 4; }

/// Gives it memory of its own, which repeats the old.
char* reshape(Tensor& tensor, size_t rows, size_t cols) {
  const auto memory = std::make_shared<compute::Memory>(rows * cols * element_size(tensor));
  auto* const bytes = static_cast<char*>(memory->data());
  const size_t old_size = tensor.memory->size();
  for (size_t start = 0; start < memory->size() && old_size > 0; start += old_size) {
    std::memcpy(bytes + start, tensor.memory->data(), std::min(old_size, memory->size() - start));
  }
  tensor = {tensor.type, rows, cols, memory};
  return bytes;
}

size_t other_length(size_t length, size_t across, const Damage& damage) {
  const size_t vast = across == 0 ? size_t{1} << damage.place % 64 : 1;
  const std::array<size_t, 8> lengths{0,          1,           length + 1,         length - std::min<size_t>(length, 1),
                                      length / 2, length + 16, damage.place % 100, vast};
  return lengths[damage.how % lengths.size()];
}

void overwrite(Tensor& tensor, const Damage& damage) {
  constexpr std::array kReals{0.0, -1.0, 0.5, 1e-40, 1e9, -1e9, 1e19, 3e38, -3e38, 1e300, -1e300, double{NAN}};
  const std::array<uint32_t, 6> wholes{0, 1, damage.target, static_cast<uint32_t>(damage.place), 1U << 31, UINT32_MAX};
  const double real = kReals[damage.how % kReals.size()];
  const float single = std::clamp<double>(real, -FLT_MAX, FLT_MAX);
  const void* value = &wholes[damage.how % wholes.size()];
  if (tensor.type == "F32") value = &single;
  if (tensor.type == "F64") value = &real;

  char* const bytes = reshape(tensor, tensor.rows, tensor.cols);
  const size_t size = element_size(tensor);
  const size_t count = tensor.memory->size() / size;
  for (size_t i = 0; i < count; ++i) {
    if (damage.kind == Damage::kAllValues || i == damage.place % count) std::memcpy(bytes + i * size, value, size);
  }
}

/// Sets an option, perhaps a member's, to another value: mostly one that its declaration allows.
void change_option(Json& recipe, const Damage& damage) {
  if (!recipe.is_object()) return;
  const auto& declared = models::find_kind(recipe["model"]).options;
  if (declared.empty()) return;
  const Option& option = declared[damage.target % declared.size()];
  Json& value = recipe["options"][std::string(option.name)];
  if (value.is_array() && !value.empty() && damage.how >= 64) {
    change_option(value[damage.how % value.size()],
                  {damage.kind, static_cast<uint8_t>(damage.place), damage.how, damage.place >> 8});
  } else if (value.is_array()) {
    value = Json::array_t(damage.how % 18, specimen(damage.place).recipe);
  } else if (!option.choices.empty()) {
    value = option.choices[damage.how % option.choices.size()];
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_number()) {
    const double old = value;
    value = std::array{option.min, option.max, old + 1, old - 1, 2 * old, 1.0 * damage.place}[damage.how % 6];
  }
}

/// Only a catalogue far larger than ours is trained with an index, but any may be stored with one.
void add_index(Weights& weights, const std::string& table, const Damage& damage) {
  const std::string prefix = table.substr(0, table.rfind("item.vectors"));
  const Tensor vectors = weights.tensors.at(table);
  if (vectors.rows > 1000 || vectors.cols > 1000) return;
  const size_t cells = 1 + damage.how % 8;
  Random random(damage.place);
  compute::Matrix<uint32_t> cell_of_row(vectors.rows);
  compute::Matrix<float> shapes(vectors.cols + 1, cells);
  compute::Matrix<float> doubts(index::ApproximateSearch::Doubts().size(), 2);
  for (uint32_t& cell : cell_of_row.flat()) cell = random.below(cells);
  for (float& value : shapes.flat()) value = random.uniform() - 0.5F;
  for (float& value : doubts.flat()) value = random.uniform();
  weights.put(prefix + "index.cells", std::move(cell_of_row));
  weights.put(prefix + "index.shapes", std::move(shapes));
  weights.put(prefix + "index.doubts", std::move(doubts));
}

/// Changes a byte of the image's header, or cuts it short, and reads it back.
void damage_image(Weights& weights, const Damage& damage) {
  std::string image;
  store::write_image(weights, [](std::string_view) { return true; }, [&](std::string_view chunk) { image += chunk; });
  const size_t header_size = std::min(image.size(), image.find("}}") + 2);
  if (damage.target % 8 == 0) image.resize(damage.place % image.size());
  if (damage.target % 8 != 0) image[damage.place % header_size] = static_cast<char>(damage.how);
  Weights read;
  store::ImageReader reader(read);
  reader.read(image);
  reader.finish();
  weights = read;
}

void inflict(const Damage& damage, Specimen& model) {
  auto& tensors = model.weights.tensors;
  if (tensors.empty()) return;
  const auto tensor_at = [&](size_t place) { return std::next(tensors.begin(), place % tensors.size()); };
  auto& [name, tensor] = *tensor_at(damage.target);
  const auto resize = [&](size_t rows, size_t cols) {
    if (static_cast<double>(rows) * cols < 1e6) reshape(tensor_at(damage.target)->second, rows, cols);
  };
  switch (damage.kind) {
    case Damage::kDrop:
      tensors.erase(tensor_at(damage.target));
      break;
    case Damage::kRows:
      resize(other_length(tensor.rows, tensor.cols, damage), tensor.cols);
      break;
    case Damage::kCols:
      resize(tensor.rows, other_length(tensor.cols, tensor.rows, damage));
      break;
    case Damage::kValue:
    case Damage::kAllValues:
      overwrite(tensor, damage);
      break;
    case Damage::kSwap:
      std::swap(tensor, tensor_at(damage.how)->second);
      break;
    case Damage::kOption:
      change_option(model.recipe, damage);
      break;
    case Damage::kRecipe:
      model.recipe = damage.target % 16 == 0 ? Json{{"model", "auto"}} : specimen(damage.how).recipe;
      break;
    case Damage::kIndex:
      for (const auto& named : Weights(model.weights).tensors) {
        if (named.first.ends_with("item.vectors")) add_index(model.weights, named.first, damage);
      }
      break;
    default:
      damage_image(model.weights, damage);
  }
}

void ask_everything(const Engine& engine) {
  const std::string explain = R"({"explain": true})";
  for (const Ask& ask : std::vector<Ask>{{.user = "user-1"},
                                         {.user = "user-2", .history = {"item-3"}, .time = 1.7e9},
                                         {.history = {"item-1", "item-5"}, .count = 1, .rules = explain},
                                         {.similar_to = {"item-2"}},
                                         {.user = "user-3", .candidates = Ids{"item-7", "item-8"}}}) {
    check_answer(engine.recommend(ask));
  }
  for (const char* user : {"user-1", "stranger"}) {
    is_accepted([&] {
      const Ask ask{.user = user,
                    .history = Ids(*user == 's' ? 1 : 0, "item-3"),
                    .candidates = Ids{"item-1", "new"},
                    .rules = explain};
      for (const double rating : engine.predict(ask).scores) {
        if (rating != std::clamp(rating, 1.0, 5.0)) throw std::logic_error("a rating is outside the scale");
      }
    });
  }
}

/// With its items, attributes, settings and report, which are tensors too.
const Specimen& exported() {
  static const Specimen specimen = [] {
    const Engine engine = small_shop();
    engine.configure({{"event_types", {{"wish", 2}}}, {"default_rules", {{"filter", {{"price", {{"$lt", 7}}}}}}}});
    engine.train(small_recipe("ensemble"));
    return Specimen{store::open_export(engine.export_model()), small_recipe("popular")};
  }();
  return specimen;
}

/// Returns whether it was taken.
bool import_and_ask(const Specimen& model) {
  const Engine engine("", {{"threads", 1}});
  const bool is_taken = is_accepted([&] { engine.import_model(store::seal_export(model.weights)); });
  if (!is_taken && !engine.recommend({}).items.empty()) throw std::logic_error("a refused export has left items");
  check_answer(engine.recommend({.history = {"item-1", "item-5"}, .rules = R"({"explain": true, "explore": 0.2})"}));
  check_answer(engine.recommend({.similar_to = {"item-2"}}));
  return is_taken;
}

bool store_and_ask(const Specimen& model) {
  engine::Writer& writer = shop().get()->writer;
  const data::Snapshot data = writer.state()->data;
  engine::publish(
      writer, {model.weights, nullptr, data, data.event_count()},
      {{"slot", "default"}, {"events", data.event_count()}, {"recipe", model.recipe}}, [](std::string_view, double) {},
      [](const engine::Replica&, store::Log&) { return engine::Writer::Records(); });
  if (!writer.state()->slots->at("default").model) return false;
  ask_everything(shop());
  return true;
}

void read(std::string_view input) {
  constexpr size_t kMostDamages = 12;
  const size_t choice = pop_byte(input) % (recipes().size() + 1);
  const bool is_export = choice == recipes().size();
  Specimen model = is_export ? exported() : specimen(choice);
  const bool is_sound = input.empty();
  bool is_taken = false;
  try {
    for (size_t i = 0; i < kMostDamages && !input.empty(); ++i) inflict(Damage::pop(input), model);
    is_taken = is_export ? import_and_ask(model) : store_and_ask(model);
  } catch (const Error& error) {
    check_refusal(error.status, error.what());
  }
  if (is_sound && !is_taken) throw std::logic_error("a sound model is refused");
}

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  Random random(1);
  for (size_t number = 0; number <= recipes().size(); ++number) {
    const std::string sound(1, static_cast<char>(number));
    all.push_back(sound);
    for (char kind = 0; kind < Damage::kKinds; ++kind) {
      std::string& damaged = all.emplace_back(sound + kind);
      while (damaged.size() <= Damage::kSize) damaged += static_cast<char>(random.bits());
    }
  }
  return all;
}

}  // namespace

const Target kModelTarget{read, seeds};

}  // namespace recsys::test

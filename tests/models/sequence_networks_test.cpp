// The parts of gru4rec, narm and sasrec. The suite "gru4rec" goes through the faults that Hidasi and Czapp (2023) found
// in other implementations; those of the losses are in nn/contest_test.cpp.

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "models/sequences/live_states.hpp"
#include "models/sequences/networks.hpp"
#include "models/sequences/objectives.hpp"
#include "models/table.hpp"
#include "support/engine.hpp"
#include "support/gradients.hpp"

namespace recsys::models {
namespace {

using Rows = std::vector<Row>;

constexpr size_t kItems = 6;
constexpr size_t kLength = 8;

/// A small network with large random weights.
struct Specimen {
  explicit Specimen(const std::string& model, Json settings = Json::object()) : options(find_kind(model).options) {
    settings.update({{"factors", 16}, {"length", kLength}});
    options = options.with(settings, "option");
    const Blueprint blueprint{options, kItems};
    if (model == "gru4rec") network = std::make_unique<Gru4Rec>(parameters, blueprint);
    if (model == "narm") network = std::make_unique<Narm>(parameters, blueprint);
    if (model == "sasrec") network = std::make_unique<SasRec>(parameters, blueprint);
  }

  /// The vectors of all steps, end to end.
  std::vector<float> encode(const std::vector<Window>& windows, bool is_training = false) const {
    nn::Tape tape;
    const Packed packed(tape, windows);
    Pass pass{tape, packed.packing, packed.items, is_training};
    const auto vectors = network->encode(pass).value;
    return {vectors.data, vectors.data + vectors.rows * vectors.cols};
  }

  test::RandomParameters parameters;
  Options options;
  std::unique_ptr<SequenceNetwork> network;
};

void for_each_network(const std::function<void(Specimen&)>& test) {
  std::vector<std::pair<std::string, Json>> all{{"narm", {{"units", 32}}}, {"sasrec", {{"heads", 2}}}};
  for (const char* input : {"shared", "separate", "one-hot", "discounted-sum"})
    all.push_back({"gru4rec", {{"input", input}}});
  for (const auto& named : all) {
    INFO(named.first, " ", named.second.dump());
    Specimen specimen(named.first, named.second);
    test(specimen);
  }
}

data::Sparse sequences_of(const std::vector<Rows>& all) {
  data::Sparse sequences{.cols = kItems};
  for (const Rows& one : all) {
    sequences.columns.insert(sequences.columns.end(), one.begin(), one.end());
    sequences.end_row();
  }
  return sequences;
}

const data::Sparse kSequences =
    sequences_of({{0, 1, 2}, {3, 4, 5, 0, 0, 1, 2}, {1, 0}, {2, 0, 3, 0}, {4, 0, 0, 5, 1, 0}});
const Course kCourse(kSequences, kLength, 0, Random(0));
const Sampler kAllItems(kSequences, {kItems, 0});

/// The loss of one epoch in which nothing is learned.
double loss_of(const nn::Objective& objective, size_t at_once) {
  Rows examples(objective.examples);
  std::iota(examples.begin(), examples.end(), 0);
  nn::Tape tape;
  for (size_t first = 0; first < examples.size(); first += at_once)
    objective.add_loss(tape, std::span(examples).subspan(first, at_once), 0);
  return tape.loss();
}

}  // namespace

TEST_SUITE("sequence networks") {
  TEST_CASE("each whole network has the gradient of its loss, dropout and sampling included") {
    for_each_network([](Specimen& specimen) {
      for (auto& [declared, value] : specimen.parameters.all) {
        for (float& weight : value.flat()) weight /= 2;
      }
      const Sampler sampler(kSequences, {4, 0.5});
      const nn::Objective objective = by_windows({*specimen.network, kCourse, sampler});
      test::check_gradients(specimen.parameters.all,
                            [&](nn::Tape& tape) { objective.add_loss(tape, Rows{0, 2, 3}, 0); });
    });
  }

  TEST_CASE("changing an event changes no earlier state, and none of another sequence") {
    for_each_network([](const Specimen& specimen) {
      const Rows other{5, 4, 3};
      const Rows sequence{0, 1, 2, 3, 4, 5, 0};
      const std::vector<float> usual = specimen.encode({other, sequence, other});
      for (size_t step = 0; step + 1 < sequence.size(); ++step) {
        Rows changed = sequence;
        changed[step] = (changed[step] + 1) % kItems;
        const std::vector<float> now = specimen.encode({other, changed, other});
        for (size_t row = 0; row < now.size() / 16; ++row) {
          const bool follows = row >= 2 + step && row < 2 + 6;
          CHECK(std::equal(&now[16 * row], &now[16 * row] + 16, &usual[16 * row]) == !follows);
        }
      }
    });
  }

  TEST_CASE("a click costs one step, and gives what a replay gives, and what training sees") {
    for_each_network([](const Specimen& specimen) {
      LiveStates live(*specimen.network, kLength, 1 << 16);
      Random random(3);
      Rows sequence;
      std::vector<float> vector(16);
      std::vector<float> replayed(16);
      for (size_t clicks = 1; clicks <= 3 * kLength; ++clicks) {
        sequence.push_back(random.below(kItems));
        const auto window = live.window_of(sequence);
        const bool hops = clicks > kLength && clicks % (kLength / 2) == 1;
        CHECK(live.encode(1, sequence, vector) == (hops ? kLength / 2 + 1 : 1));
        CHECK(live.encode(1, sequence, vector) == 0);
        CHECK(LiveStates(*specimen.network, kLength, 0).encode(1, sequence, replayed) == window.size());
        CHECK(vector == replayed);

        Rows with_target(window.begin(), window.end());
        with_target.push_back(0);
        const std::vector<float> whole = specimen.encode({with_target});
        CHECK(std::equal(vector.begin(), vector.end(), whole.end() - 16,
                         [](float a, float b) { return std::abs(a - b) < 1e-4; }));
      }
    });
  }

  TEST_CASE("an entry that another sequence has taken, or whose past has changed, is not used") {
    for_each_network([](const Specimen& specimen) {
      LiveStates one_entry(*specimen.network, kLength, 0);
      std::vector<float> vector(16);
      std::vector<float> expected(16);
      for (const Rows& sequence : std::vector<Rows>{{0, 1, 2}, {3, 1, 2, 4}, {3, 1, 5, 2, 4}, {3, 1}, {0, 1, 2, 3}}) {
        CHECK(one_entry.encode(sequence[0], sequence, vector) == sequence.size());
        LiveStates(*specimen.network, kLength, 0).encode(0, sequence, expected);
        CHECK(vector == expected);
      }
    });
  }

  TEST_CASE("where items never repeat, the softmax of each step is over those that have not yet come") {
    const Specimen specimen("sasrec", {{"dropout", 0}});
    const data::Sparse sequences = sequences_of({{3, 1, 0, 5, 2}, {2, 4, 3}});
    const Course course(sequences, 2, 0, Random(0));
    const std::vector<float> vectors = specimen.encode({course.windows().begin(), course.windows().end()});
    double expected = 0;
    for (size_t i = 0, step = 0; i < sequences.rows(); ++i) {
      const auto score = [&](Row item) {
        const auto row = specimen.network->table.value[item];
        return std::inner_product(row.begin(), row.end(), &vectors[16 * step], 0.0);
      };
      Rows left{0, 1, 2, 3, 4, 5};
      for (Window rest = sequences.columns_of(i); rest.size() > 1; rest = rest.subspan(1), ++step) {
        std::erase(left, rest[0]);
        double sum = 0;
        for (const Row item : left) sum += std::exp(score(item));
        expected += std::log(sum) - score(rest[1]);
      }
    }
    CHECK(loss_of(by_windows({*specimen.network, course, kAllItems}), 3) == doctest::Approx(expected));
    CHECK(kCourse.ruled_out(&kCourse.windows()[1].back()).empty());
  }

  TEST_CASE("windows hold each step once, and no held-out event") {
    std::vector<Rows> all(300);
    Row events = 0;
    for (size_t i = 0; i < all.size(); ++i)
      std::generate_n(std::back_inserter(all[i]), 2 + i % 30, [&] { return events++; });
    data::Sparse sequences = sequences_of(all);
    sequences.cols = events;
    for (const size_t most_held : {0, 200}) {
      const Course course(sequences, kLength, most_held, Random(1));
      Rows targets;
      for (const Window window : course.windows()) {
        CHECK((window.size() >= 2 && window.size() <= kLength + 1));
        targets.insert(targets.end(), window.begin() + 1, window.end());
      }
      CHECK(std::ranges::adjacent_find(targets, std::greater_equal()) == targets.end());
      CHECK(targets.size() == course.steps());
      CHECK(events - all.size() - targets.size() == doctest::Approx(most_held).epsilon(0.25));
    }
  }
}

TEST_SUITE("gru4rec") {
  TEST_CASE("a lane keeps its state within a session and only there, and an epoch runs until every lane ends") {
    for (const char* input : {"shared", "discounted-sum"}) {
      const Specimen specimen("gru4rec", {{"input", input}, {"dropout", 0}, {"input_dropout", 0}});
      const Lesson lesson{*specimen.network, kCourse, kAllItems};
      const double of_whole_sessions = loss_of(by_windows(lesson), 1);
      for (const auto& [lanes, shard] : {std::pair(1, 1), {2, 2}, {4, 2}, {7, 7}}) {
        CHECK(loss_of(by_lanes(lesson, lanes, Random(0)), shard) == doctest::Approx(of_whole_sessions));
      }
    }
  }

  TEST_CASE("the negatives are the batch's targets and draws by popularity, which logQ weighs to stand for all items") {
    constexpr size_t kDraws = 4000;
    const Sampler sampler(kSequences, {.samples = 3, .power = 0.5, .in_batch = 1});
    Random random(1);
    nn::Tape tape;
    std::vector<double> drawn(kItems);
    std::vector<double> weighed(kItems);
    for (size_t draw = 0; draw < kDraws; ++draw) {
      const Rows batch{kSequences.columns[random.below(kSequences.size())]};
      const nn::Rivals rivals = sampler.draw(tape, random.fork(draw), batch);
      REQUIRE((rivals.rows.size() == 4 && rivals.rows.back() == batch[0]));
      for (const Row row : rivals.rows.first(3)) ++drawn[row];
      for (size_t i = 0; i < 4; ++i) weighed[rivals.rows[i]] += rivals.weights[i] / kDraws;
    }
    CHECK(drawn[0] / drawn[5] == doctest::Approx(std::sqrt(8.0 / 2)).epsilon(0.05));
    for (const double weight : weighed) CHECK(std::abs(weight - 1) < 0.06);
    CHECK(Sampler(kSequences, {.samples = 3, .power = 0.5, .corrects = false}).draw(tape, random).weights[0] == 1);
  }

  TEST_CASE("the input and the output each have a dropout rate of their own, in training only") {
    const auto with = [](double input, double output, bool is_training) {
      return Specimen("gru4rec", {{"input_dropout", input}, {"dropout", output}})
          .encode({kCourse.windows().begin(), kCourse.windows().end()}, is_training);
    };
    const std::vector<float> plain = with(0, 0, true);
    CHECK(with(0.5, 0.5, false) == plain);
    CHECK(with(0.2, 0, true) != plain);
    CHECK(std::ranges::count(with(0.2, 0, true), 0.0F) == 0);
    CHECK(std::abs(1.0 * std::ranges::count(with(0, 0.2, true), 0.0F) / plain.size() - 0.2) < 0.08);
  }

  TEST_CASE(
      "weights start uniform within Glorot's bound for each gate, biases at 0, and the shared input has no table") {
    const Specimen specimen("gru4rec");
    nn::Parameters parameters;
    Random random(1);
    const Gru4Rec network([&](const nn::Declaration& declared) { return parameters.add(declared, random); },
                          {specimen.options, kItems});
    REQUIRE(parameters.size() == 4);
    for (const auto& [declared, value] : parameters) {
      const double bound = declared.name == "gates.bias" ? 0 : std::sqrt(6.0 / (value.rows() + 16));
      const float largest = std::ranges::max(value.flat());
      CHECK((largest <= bound && largest >= 0.9 * bound));
    }
    CHECK(network.table.value[0].back() == 0);
  }

  TEST_CASE("the optimiser is AdaGrad from an empty accumulator, with momentum and with no decay of its rate") {
    CHECK(Specimen("gru4rec").options.choice("optimizer") == "adagrad");
    float weight = 0;
    std::array<float, 2> memory{};
    double squares = 0;
    double velocity = 0;
    double expected = 0;
    int64_t step = 0;
    for (const float gradient : {0.5F, -2.0F, 0.01F, 1.0F}) {
      const compute::RowStep row{&weight, memory.data(), &gradient};
      compute::descend({nn::Method::kAdaGrad, 0.1F, ++step, {.momentum = 0.4F, .epsilon = 1e-2F}}, {&row, 1}, 1);
      squares += gradient * gradient;
      velocity = 0.4 * velocity - 0.1 * gradient / std::sqrt(squares + 1e-2);
      expected += velocity;
      CHECK(std::abs(weight - expected) < 2e-4);
    }
  }
}

}  // namespace recsys::models

#include "models/reviews/hss_writer.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/per_thread.hpp"
#include "compute/cells.hpp"
#include "compute/log_sum.hpp"
#include "text/runs.hpp"

namespace recsys::models {
namespace {

using compute::Into;
using compute::View;
using text::Vocabulary;

constexpr size_t kLeastWords = 4;
/// The end included. A small network loses the thread of a longer sentence.
constexpr size_t kMostWords = 18;
/// Only the vocabulary's first few, such as "the" and "and", may be in a sentence twice.
constexpr uint32_t kCommonWords = 10;
/// What naming the most telling feature adds to a draft's log chance, to keep it in the beam. It falls to half for the
/// least telling.
constexpr float kBonus = 1.5;

/// A sentence, finished or not.
struct Draft {
  std::span<const uint32_t> words() const { return std::span(room).first(size); }
  float merit() const { return (score - bonus) / static_cast<float>(size); }

  std::array<uint32_t, kMostWords> room{};
  size_t size = 0;
  text::Run run;
  float score = 0;
  float bonus = 0;  ///< The part of the score that is for naming a feature.
};

/// A draft of the beam, and a word to go on with.
struct Move {
  float score;
  uint32_t draft;
  uint32_t word;
  float bonus;
};

bool has(std::span<const uint32_t> words, uint32_t word) { return std::ranges::find(words, word) != words.end(); }

}  // namespace

/// One text.
class HssWriter::Search {
 public:
  Search(const HssWriter& writer, data::Row item)
      : writer_(writer), own_(writer.features_.of(item)), tape_(per_thread<nn::Tape, Search>()) {
    if (tape_.rounds() != writer.layouts_.rounds()) tape_ = nn::Tape(nn::Precision::kMixed);
    if (writer.manner_.keeps_to_item) telling_ = writer.features_.telling(item);
  }

  const std::vector<uint32_t>& text() const { return text_; }

  /// Adds the finished sentence whose words are likeliest on average, and sets `last_state` to its. There may be none.
  bool add_sentence(const HssNetwork::Plan& plan, std::span<float> last_state) {
    const size_t width = writer_.manner_.beam;
    tape_.reset();
    const View<float> before = tape_.zeros(width, last_state.size());
    const View<float> after = tape_.matrix(width, last_state.size());
    std::optional<Draft> best;
    beam_.assign(1, {.run = run_});
    for (size_t finished = 0; finished < width && !beam_.empty();) {
      const nn::Tape::Scope scope(tape_);
      choose_moves(step(plan, before.slice(0, beam_.size()), after.slice(0, beam_.size())));
      next_.clear();
      for (const Move& move : moves_) {
        const Draft draft = after_move(move);
        if (move.word != Vocabulary::kEnd) {
          std::ranges::copy(after[move.draft], before[next_.size()].begin());
          next_.push_back(draft);
          continue;
        }
        ++finished;
        if (best && best->merit() >= draft.merit()) continue;
        best = draft;
        std::ranges::copy(after[move.draft], last_state.begin());
      }
      beam_.swap(next_);
    }
    if (!best) return false;
    std::ranges::copy(best->words(), std::back_inserter(text_));
    run_ = best->run;
    return true;
  }

 private:
  View<float> repeated(nn::Tensor row, size_t rows) {
    const View<float> all = tape_.matrix(rows, row.cols());
    compute::gather({row.value.data, rows, row.cols(), 0}, nullptr, all);
    return all;
  }

  /// Reads the last word of each draft, and returns the logit of every word to follow.
  View<float> step(const HssNetwork::Plan& plan, View<const float> before, View<float> after) {
    const size_t rows = beam_.size();
    const std::span<uint32_t> previous = tape_.array<uint32_t>(rows);
    std::ranges::transform(beam_, previous.begin(),
                           [](const Draft& draft) { return draft.size > 0 ? draft.words().back() : Vocabulary::kEnd; });
    const View<float> inputs = repeated(plan.to_gates, rows);
    const View<float> gates = tape_.matrix(rows, inputs.cols);
    multiply(rows_of(tape_, writer_.network_.words.value, previous), writer_.inputs_, inputs, Into::kAdd);
    multiply(rows_of(tape_, before), writer_.recurrent_, gates);
    for (size_t i = 0; i < rows; ++i) {
      compute::kGru.forward({after.cols, inputs[i].data(), gates[i].data(), before[i].data(), after[i].data()});
    }
    const View<float> wishes = repeated(plan.to_word, rows);
    multiply(rows_of(tape_, after), writer_.output_, wishes, Into::kAdd);
    const View<float> padded = tape_.matrix(rows, writer_.words_.count);
    multiply(rows_of(tape_, wishes), writer_.words_, padded);
    return padded.block(0, 0, rows, writer_.vocabulary_.size());
  }

  /// Leaves the best moves that keep to the rules in `moves_`, best first.
  void choose_moves(View<float> logits) {
    moves_.clear();
    for (uint32_t i = 0; i < beam_.size(); ++i) {
      const Draft& draft = beam_[i];
      const std::span<float> row = logits[i];
      const float base = draft.score - compute::log_sum_exp(row);
      for (size_t rank = 0; rank < telling_.size() && draft.bonus == 0; ++rank) {
        const uint32_t word = telling_[rank];
        const float bonus = kBonus * (1 - 0.5F * rank / ItemFeatures::kTelling);
        if (!has(text_, word)) offer({base + std::exchange(row[word], -INFINITY) + bonus, i, word, bonus});
      }
      // Only the few words that could enter the beam are looked at.
      for (uint32_t word = 0;; ++word) {
        word += compute::find_at_least(row.subspan(word), least_score() - base);
        if (word == row.size()) break;
        offer({base + row[word], i, word, draft.bonus});
      }
    }
  }

  float least_score() const { return moves_.size() < writer_.manner_.beam ? -INFINITY : moves_.back().score; }

  void offer(const Move& move) {
    if (!(move.score > least_score()) || !allows(beam_[move.draft], move.word)) return;
    if (moves_.size() == writer_.manner_.beam) moves_.pop_back();
    moves_.insert(std::ranges::upper_bound(moves_, move.score, std::greater(), &Move::score), move);
  }

  bool allows(const Draft& draft, uint32_t word) const {
    const bool keeps_to_item = writer_.manner_.keeps_to_item;
    const std::span<const uint32_t> words = draft.words();
    if (word == Vocabulary::kEnd) return words.size() >= kLeastWords && (draft.bonus > 0 || !keeps_to_item);
    if (word == Vocabulary::kUnknown || words.size() + 1 >= kMostWords) return false;
    const bool is_feature = writer_.features_.is_feature(word);
    if (is_feature && keeps_to_item && !has(own_, word)) return false;
    if ((is_feature || word >= kCommonWords) && has(words, word)) return false;
    if (writer_.vocabulary_.is_word(word) && draft.run.then(word).is_in(writer_.runs_)) return false;
    if (words.size() < 2) return true;
    const std::array last_three{words[words.size() - 2], words.back(), word};
    return std::ranges::search(words, last_three).empty() && std::ranges::search(text_, last_three).empty();
  }

  Draft after_move(const Move& move) const {
    Draft draft = beam_[move.draft];
    draft.room[draft.size++] = move.word;
    if (writer_.vocabulary_.is_word(move.word)) draft.run = draft.run.then(move.word);
    draft.score = move.score;
    draft.bonus = move.bonus;
    return draft;
  }

  const HssWriter& writer_;
  std::span<const uint32_t> own_;
  std::span<const uint32_t> telling_;
  nn::Tape& tape_;
  std::vector<uint32_t> text_;
  text::Run run_;
  std::vector<Draft> beam_;
  std::vector<Draft> next_;
  std::vector<Move> moves_;
};

HssWriter::HssWriter(const HssNetwork& network, const text::Vocabulary& vocabulary, const ItemFeatures& features,
                     std::span<const uint32_t> runs, const Manner& manner)
    : network_(network),
      vocabulary_(vocabulary),
      features_(features),
      runs_(runs),
      manner_(manner),
      layouts_(nn::Precision::kMixed),
      inputs_(columns_of(layouts_, network.word_inputs.value)),
      recurrent_(columns_of(layouts_, network.word_recurrent.value)),
      output_(columns_of(layouts_, network.word_output.value)),
      words_(as_columns(layouts_, rows_of(layouts_, network.words.value))) {}

std::vector<uint32_t> HssWriter::write(nn::Tensor user, nn::Tensor item, data::Row item_row) const {
  if (manner_.keeps_to_item && features_.of(item_row).empty()) return {};
  nn::Tape& tape = nn::scratch_tape();
  const HssNetwork::Brief brief = network_.brief(tape, user, item, {&item_row, 1}, features_);
  nn::Tensor context = network_.first_context(tape, brief);
  const View<float> last_state = tape.matrix(1, network_.shape.units);
  Search search(*this, item_row);
  for (size_t i = 0; i < manner_.sentences; ++i) {
    if (i > 0) context = network_.next_context(tape, context, {last_state});
    if (!search.add_sentence(network_.plan(tape, brief, context), last_state[0])) break;
  }
  return search.text();
}

}  // namespace recsys::models

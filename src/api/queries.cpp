// Queries, and the results that hold their answers.

#include <algorithm>
#include <string>
#include <vector>

#include "api/convert.hpp"
#include "serve/predict.hpp"
#include "serve/recommend.hpp"

using namespace recsys;
using namespace recsys::api;

namespace {

/// An answer with its own copy of every string, so that it outlives its snapshot and its engine.
class OwnedAnswer {
 public:
  void assign(const serve::Answer& answer) {
    size_t bytes = answer.slot.size() + 1;
    for (const serve::Pick& pick : answer.picks) bytes += pick.item.size() + pick.explanation.size() + 2;
    trim_to(8 * (bytes + answer.picks.size() * sizeof(recsys_item)) + kSpareBytes);
    if (strings_.size() < bytes) strings_.resize(2 * bytes);
    char* end = strings_.data();
    const auto keep = [&](std::string_view text) {
      end[text.copy(end, text.size())] = '\0';
      return std::exchange(end, end + text.size() + 1);
    };

    items_.clear();
    items_.reserve(answer.picks.size());
    for (const serve::Pick& pick : answer.picks) {
      items_.push_back({keep(pick.item), pick.item.size(), pick.source, pick.score,
                        pick.explanation.empty() ? nullptr : keep(pick.explanation)});
    }
    view_ = {sizeof view_,      items_.data(),        sizeof(recsys_item), items_.size(),
             keep(answer.slot), answer.model_version, answer.unknown_ids};
  }

  /// Gives its memory back, if that is more than `bytes`.
  void trim_to(size_t bytes) {
    if (strings_.size() + items_.capacity() * sizeof(recsys_item) > bytes) *this = {};
  }

  const recsys_answer* view() const { return &view_; }

 private:
  /// Enough for a thousand items, so that long and short lists can take turns without allocating.
  static constexpr size_t kSpareBytes = size_t{1} << 18;

  std::vector<char> strings_;
  std::vector<recsys_item> items_;
  recsys_answer view_{};
};

}  // namespace

struct recsys_result {
  void make_room(size_t wanted) {
    if (answers.size() < wanted) answers.resize(wanted);
    in_use = std::max(in_use, wanted);
  }

  /// Shows the first `made` answers. The others keep their memory for use again, unless it is far too much.
  void finish(size_t made) {
    constexpr size_t kSpareAnswers = 1024;
    constexpr size_t kBytesOfSpareAnswer = 16384;
    for (; in_use > made; --in_use) answers[in_use - 1].trim_to(kBytesOfSpareAnswer);
    if (answers.size() > 4 * made + kSpareAnswers) {
      answers.resize(made);
      answers.shrink_to_fit();
    }
    count = made;
  }

  std::vector<OwnedAnswer> answers;
  size_t in_use = 0;
  size_t count = 0;  ///< As many as are in use, unless the query failed.
};

namespace {

using Answerer = serve::Answer (*)(const serve::State&, const serve::Request&);

void answer_one(Answerer answerer, recsys_engine* engine, const recsys_request* request, recsys_result* result) {
  required(result, "result").count = 0;
  const StructArray requests(request, 1, required(request, "request").size, "request");
  const auto state = required(engine, "engine").writer.state();
  result->make_room(1);
  result->answers[0].assign(answerer(*state, convert(requests[0])));
  result->finish(1);
}

void answer_all(Answerer answerer, recsys_engine* engine, const recsys_request* array, uint64_t count,
                uint64_t request_size, recsys_result* result) {
  constexpr size_t kRequestsInTask = 16;
  required(result, "result").count = 0;
  const StructArray requests(array, count, request_size, "requests");
  const auto state = required(engine, "engine").writer.state();
  result->make_room(count);
  engine->writer.runtime()->query_workers.run_ranges(count, kRequestsInTask, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      at_row(i, [&] { result->answers[i].assign(answerer(*state, convert(requests[i]))); });
    }
  });
  result->finish(count);
}

}  // namespace

recsys_status recsys_result_create(recsys_result** result, recsys_error** error) {
  return guarded(error, [&] {
    recsys_result*& created = required(cleared(result), "result");
    created = new recsys_result;
  });
}

const recsys_answer* recsys_result_answer(const recsys_result* result, uint64_t index) {
  return result != nullptr && index < result->count ? result->answers[index].view() : nullptr;
}

void recsys_result_free(recsys_result* result) { delete result; }

recsys_status recsys_recommend(recsys_engine* engine, const recsys_request* request, recsys_result* result,
                               recsys_error** error) {
  return guarded(error, [&] { answer_one(serve::recommend, engine, request, result); });
}

recsys_status recsys_recommend_batch(recsys_engine* engine, const recsys_request* requests, uint64_t count,
                                     uint64_t request_size, recsys_result* result, recsys_error** error) {
  return guarded(error, [&] { answer_all(serve::recommend, engine, requests, count, request_size, result); });
}

recsys_status recsys_predict(recsys_engine* engine, const recsys_request* request, recsys_result* result,
                             recsys_error** error) {
  return guarded(error, [&] { answer_one(serve::predict, engine, request, result); });
}

recsys_status recsys_predict_batch(recsys_engine* engine, const recsys_request* requests, uint64_t count,
                                   uint64_t request_size, recsys_result* result, recsys_error** error) {
  return guarded(error, [&] { answer_all(serve::predict, engine, requests, count, request_size, result); });
}

#include "tune/writing.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "models/explainer.hpp"
#include "models/reviews/reviews.hpp"
#include "serve/predict.hpp"
#include "text/keywords.hpp"
#include "text/metrics.hpp"
#include "tune/grades.hpp"

namespace recsys::tune {
namespace {

using Words = std::span<const uint32_t>;

constexpr size_t kMostCases = 10'000;
/// Of more training reviews than these, an even sample gives the features and the fixed sentence.
constexpr size_t kMostStudied = 50'000;

struct Case {
  const Paper* paper;
  const char* item;
  std::string_view review;
};

template <class T>
std::vector<T> even_sample(const std::vector<T>& all, size_t most) {
  std::vector<T> sample(std::min(all.size(), most));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = all[i * all.size() / sample.size()];
  return sample;
}

std::vector<Case> cases_of(const Exam& exam) {
  const data::Snapshot& test = exam.split.test;
  std::vector<Case> cases;
  data::History history;
  std::vector<models::ItemReview> reviews;
  for (const Paper& paper : exam.papers) {
    history.load(test, visitor_in(test, paper));
    models::gather_reviews(history, reviews);
    for (const char* const item : paper.items) {
      const data::EventIndex review = models::review_of(test.find<data::ItemId>(item), reviews);
      if (review != models::kNoReview) cases.push_back({&paper, item, test.text(review)});
    }
  }
  return even_sample(cases, kMostCases);
}

/// By author. A subject is an item's number.
std::vector<text::Review> reviews_in(const data::Snapshot& data) {
  std::vector<text::Review> all;
  data::History history;
  std::vector<models::ItemReview> reviews;
  uint32_t author = 0;
  for (const data::Visitor visitor : data::visitors_of(data)) {
    history.load(data, visitor);
    models::gather_reviews(history, reviews);
    for (const auto [item, event] : reviews) all.push_back({data.text(event), author, number(item)});
    ++author;
  }
  return all;
}

/// Numbers every word that it meets. The features come first.
class Reader {
 public:
  Reader(std::vector<text::Review> reviews, compute::Workers& workers) {
    const text::Admission admission{text::Admission::usual_count(reviews), SIZE_MAX};
    const text::Corpus corpus = text::Corpus::read(std::move(reviews), admission, workers);
    const text::Keywords keywords(corpus);
    for (uint32_t word = 0; word < corpus.vocabulary.size(); ++word) {
      if (keywords.is_feature[word]) number_of(corpus.vocabulary.spelling(word));
    }
    features_ = numbers_.size();
  }

  size_t features() const { return features_; }
  bool names_feature(Words words) const {
    return std::ranges::any_of(words, [&](uint32_t word) { return word < features_; });
  }

  /// With no marks.
  text::Sentences read(std::string_view review) {
    text::Sentences sentences;
    text::for_each_sentence(review, [&](std::span<const text::Token> tokens, std::string_view /*stop*/) {
      for (const text::Token& token : tokens) {
        if (token.kind == text::Token::Kind::kWord) sentences.words.push_back(number_of(token.spelling));
      }
      sentences.end_sentence();
    });
    return sentences;
  }

 private:
  uint32_t number_of(std::string_view spelling) {
    text::fold(spelling, word_);
    return numbers_.try_emplace(word_, numbers_.size()).first->second;
  }

  tsl::robin_map<std::string, uint32_t> numbers_;
  std::string word_;
  size_t features_ = 0;
};

/// Calls `visit(hash)` once for each distinct run of `length` words.
template <class Visit>
void for_each_gram(Words words, size_t length, Visit visit) {
  std::vector<text::Gram> grams = text::grams_of(words, length);
  grams.erase(std::ranges::unique(grams).begin(), grams.end());
  for (const text::Gram& gram : grams) visit(hash_bytes({reinterpret_cast<const char*>(gram.data()), sizeof gram}));
}

/// Of the sentences of about the mean length, the one whose features and whose runs of one to four words are in the
/// most other reviews: the one that feature coverage and BLEU-4 like best.
std::vector<uint32_t> most_typical_sentence(std::span<const text::Review> reviews, Reader& reader) {
  constexpr size_t kLongestRun = 4;
  std::vector<text::Sentences> all;
  tsl::robin_map<uint64_t, uint32_t> reviews_with;
  double words = 0;
  double sentences = 0;
  for (const text::Review& review : reviews) {
    const text::Sentences& one = all.emplace_back(reader.read(review.text));
    words += static_cast<double>(one.words.size());
    sentences += static_cast<double>(one.size());
    for (size_t n = 1; n <= kLongestRun; ++n) for_each_gram(one.words, n, [&](uint64_t gram) { ++reviews_with[gram]; });
  }

  const auto others_with = [&](Words sentence, size_t length) {
    double others = 0;
    for_each_gram(sentence, length, [&](uint64_t gram) { others += reviews_with[gram] - 1; });
    return others;
  };
  Words best;
  std::pair best_rank(false, -1.0);
  for (const text::Sentences& review : all) {
    for (size_t s = 0; s < review.size(); ++s) {
      std::vector<uint32_t> features;
      std::ranges::copy_if(review[s], std::back_inserter(features), [&](uint32_t w) { return w < reader.features(); });
      std::pair rank(std::abs(review[s].size() * sentences / words - 1) <= 0.25, 1 + others_with(features, 1));
      for (size_t n = 1; n <= kLongestRun; ++n) rank.second *= others_with(review[s], n);
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(review[s], rank);
    }
  }
  return {best.begin(), best.end()};
}

/// A sentence of one of the reviews, with a feature if that review has such a one.
std::vector<uint32_t> drawn_sentence(std::span<const text::Review> reviews, Reader& reader, Random random) {
  if (reviews.empty()) return {};
  const text::Sentences review = reader.read(reviews[random.below(reviews.size())].text);
  std::vector<Words> choices;
  for (size_t s = 0; s < review.size(); ++s) {
    if (reader.names_feature(review[s]) || !reader.names_feature(review.words)) choices.push_back(review[s]);
  }
  const Words drawn = choices.empty() ? Words() : choices[random.below(choices.size())];
  return {drawn.begin(), drawn.end()};
}

/// Empty where the model has nothing to say.
std::vector<std::string> texts_for(std::span<const Case> cases, const Exam& exam, const serve::Deployment& deployment,
                                   const models::Means& means) {
  constexpr size_t kCasesInStep = 512;
  const serve::State state = serving(exam.split.known, deployment);
  const std::string rules = Json{{"slot", serve::kDefaultSlot}, {"explain", true}}.dump();
  std::vector<std::string> texts(cases.size());
  for (size_t first = 0; first < cases.size(); first += kCasesInStep) {
    means.progress("writing", static_cast<double>(first) / cases.size());
    means.workers.run(std::min(kCasesInStep, cases.size() - first), [&](size_t i) {
      const Case& one = cases[first + i];
      const serve::Request request{
          .user = one.paper->user, .session = one.paper->session, .candidates = {{&one.item, 1}}, .rules = rules};
      texts[first + i] = Json::parse(serve::predict(state, request).picks[0].explanation).value("text", "");
    });
  }
  return texts;
}

}  // namespace

class WritingExam::Marking {
 public:
  /// Marks the two baselines.
  Marking(const Exam& exam, std::span<const Case> cases, std::vector<text::Review> reviews, compute::Workers& workers)
      : reader_(even_sample(reviews, kMostStudied), workers) {
    for (const Case& one : cases) references_.push_back(reader_.read(one.review).words);
    const std::vector<uint32_t> fixed = most_typical_sentence(even_sample(reviews, kMostStudied / 5), reader_);
    mark("fixed sentence", [&](size_t /*place*/) { return std::vector(fixed); });

    std::ranges::stable_sort(reviews, {}, &text::Review::subject);
    mark("drawn sentence", [&](size_t i) {
      const uint32_t item = number(exam.split.train.find<data::ItemId>(cases[i].item));
      return drawn_sentence(std::ranges::equal_range(reviews, item, {}, &text::Review::subject), reader_,
                            Random(exam.protocol.seed).fork(i));
    });
  }

  void add(const std::string& name, std::span<const std::string> texts) {
    mark(name, [&](size_t i) { return reader_.read(texts[i]).words; });
  }

  Json describe() const {
    return {{"cases", references_.size()}, {"features", reader_.features()}, {"writers", writers_}};
  }

 private:
  void mark(const std::string& name, FunctionRef<std::vector<uint32_t>(size_t)> output_for) {
    text::Scores scores(reader_.features());
    for (size_t i = 0; i < references_.size(); ++i) scores.add(output_for(i), references_[i]);
    Json& row = writers_.emplace_back(Json{{"name", name}});
    for (const auto& [metric, value] : scores.figures()) row["metrics"][std::string(metric)] = value;
  }

  Reader reader_;
  std::vector<std::vector<uint32_t>> references_;
  Json writers_ = Json::array();
};

WritingExam::WritingExam(const Exam& exam) : exam_(exam) {}

WritingExam::~WritingExam() = default;

void WritingExam::sit(const std::string& name, const serve::Deployment& deployment, const models::Means& means) {
  if (exam_.protocol.task != Task::kRating ||
      dynamic_cast<const models::Explainer*>(deployment.model.get()) == nullptr) {
    return;
  }
  const std::vector<Case> cases = cases_of(exam_);
  const std::vector<std::string> texts = texts_for(cases, exam_, deployment, means);
  if (std::ranges::all_of(texts, &std::string::empty)) return;
  if (!marking_) marking_ = std::make_unique<Marking>(exam_, cases, reviews_in(exam_.split.train), means.workers);
  marking_->add(name, texts);
}

Json WritingExam::describe() const { return marking_ ? Json{{"writing", marking_->describe()}} : Json::object(); }

}  // namespace recsys::tune

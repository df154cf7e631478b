// Random lives of a file, in which users are merged, forgotten and expired, beside a twin that keeps plain lists. The
// engine that wrote the file, one that follows it, one that opens it afresh and its bytes must all agree with the twin.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "support/engine.hpp"
#include "support/scratch.hpp"

namespace recsys::test {
namespace {

using Words = std::set<std::string>;

/// Every id and text holds a word of this size that starts so.
constexpr std::string_view kMark = "@@";
constexpr size_t kWordSize = 8;

std::string word(char kind, size_t number) { return fmt::format("{}{}{:05}", kMark, kind, number); }

Words words_in(const std::string& bytes) {
  Words words;
  for (size_t at = bytes.find(kMark); at != std::string::npos; at = bytes.find(kMark, at + 1)) {
    const std::string found = bytes.substr(at, kWordSize);
    if (found.find_first_not_of("0123456789", 3) == std::string::npos) words.insert(found);
  }
  return words;
}

class Twin {
 public:
  bool admits(Event& event) const {
    if (!event.time) return true;
    if (forgotten_.contains(event.user)) return false;
    if (forgotten_.contains(event.session)) event.session.clear();
    return !event.user.empty() || !event.session.empty();
  }

  void add(const Event& event) {
    std::string user = event.user.empty() ? "" : know(event.user);
    Session* session = nullptr;
    if (!event.session.empty()) {
      auto& named = session_names_[event.session];
      if (named == nullptr) named = &sessions_.emplace_back();
      session = named;
      if (!user.empty()) {
        for (Kept& kept : events_) {
          if (kept.session == session && kept.user.empty()) kept.user = user;
        }
        session->users.insert(session->latest = user);
      }
      user = session->latest;
    }
    events_.push_back({user, session, event.text.substr(0, kWordSize), event.time.value_or(INFINITY)});
  }

  void put(const std::string& user, const std::string& value) { attributes_[know(user)].insert(value); }

  bool may_merge(const std::string& user, const std::string& into) const { return owner(user) == user && user != into; }

  void merge(const std::string& user, const std::string& into) {
    const std::string owner = know(into);
    if (know(user) == owner) return;
    const auto rename = [&](std::string& name) { name = name == user ? owner : name; };
    for (auto& entry : owners_) rename(entry.second);
    for (Kept& kept : events_) rename(kept.user);
    for (Session& session : sessions_) {
      rename(session.latest);
      if (session.users.erase(user) != 0) session.users.insert(owner);
    }
    if (auto moved = attributes_.extract(user)) attributes_[owner].merge(moved.mapped());
  }

  /// Returns the ids that it forgot.
  Words forget(const std::string& id) {
    const std::string user = owner(id);
    Words ids{id};
    for (const auto& [alias, its_owner] : owners_) {
      if (its_owner == user) ids.insert(alias);
    }
    forgotten_.insert(ids.begin(), ids.end());
    std::erase_if(session_names_, [&](const auto& named) {
      if (named.second->users.contains(user)) forgotten_.insert(named.first);
      return named.second->users.contains(user);
    });
    std::erase_if(events_, [&](const Kept& kept) { return kept.user == user; });
    drop(user);
    return ids;
  }

  void expire(double horizon) {
    std::erase_if(events_, [&](const Kept& kept) { return kept.time < horizon; });
    std::erase_if(session_names_,
                  [&](const auto& named) { return std::ranges::count(events_, named.second, &Kept::session) == 0; });
    for (const std::string& user : users()) {
      const auto needs = [&](const Kept& kept) {
        return kept.user == user || (kept.session != nullptr && kept.session->users.contains(user));
      };
      if (!attributes_.contains(user) && std::ranges::none_of(events_, needs)) drop(user);
    }
  }

  Words users() const {
    Words all;
    for (const auto& entry : owners_) all.insert(entry.second);
    return all;
  }

  Words texts_of(const std::string& id) const {
    Words texts;
    for (const Kept& kept : events_) {
      if (kept.user == owner(id)) texts.insert(kept.text);
    }
    return texts;
  }

  Words all_words() const {
    Words all;
    for (const Kept& kept : events_) all.insert(kept.text);
    for (const auto& entry : owners_) all.insert(entry.first);
    for (const auto& entry : session_names_) all.insert(entry.first);
    for (const auto& entry : attributes_) all.insert(entry.second.begin(), entry.second.end());
    return all;
  }

  Json counts() const { return {events_.size(), users().size(), session_names_.size()}; }

 private:
  struct Session {
    Words users;
    std::string latest;
  };
  struct Kept {
    std::string user;
    Session* session;
    std::string text;
    double time;
  };

  std::string owner(const std::string& id) const { return owners_.contains(id) ? owners_.at(id) : id; }
  std::string know(const std::string& id) { return owners_.emplace(id, id).first->second; }

  void drop(const std::string& user) {
    std::erase_if(owners_, [&](const auto& entry) { return entry.second == user; });
    for (Session& session : sessions_) session.users.erase(user);
    attributes_.erase(user);
  }

  std::vector<Kept> events_;
  std::map<std::string, std::string> owners_;
  std::deque<Session> sessions_;
  std::map<std::string, Session*> session_names_;
  std::map<std::string, Words> attributes_;
  Words forgotten_;
};

class Life {
 public:
  explicit Life(uint64_t seed) : random_(seed) {}
  ~Life() { recsys_import_abort(import_); }

  void step() {
    const uint32_t choice = random_.below(40);
    if (choice < 18) {
      add(choice < 4);
    } else if (choice < 22) {
      stage();
    } else if (choice < 25) {
      const std::string id = user();
      const std::string value = word('a', ++texts_);
      engine_->put_users({{id, {{"name", value}}}});
      twin_.put(id, value);
    } else if (const std::string from = user(), into = user(); choice < 28) {
      if (!twin_.may_merge(from, into)) return;
      engine_->merge({from}, into);
      twin_.merge(from, into);
    } else if (choice < 34) {
      engine_->forget({from});
      const Words ids = twin_.forget(from);
      std::erase_if(staged_, [&](const Event& event) { return ids.contains(event.user); });
      check_bytes();
    } else if (choice < 36) {
      const double days = 40 + random_.below(60);
      for (const double setting : {days, 0.0}) engine_->configure({{"retain_days", setting}});
      twin_.expire((kToday - days) * kSecondsPerDay);
      engine_->forget({});
      check_bytes();
    } else if (choice < 38) {
      if (twin_.counts()[0] > 0) engine_->train({{"model", "als"}, {"options", {{"factors", 4}, {"epochs", 1}}}});
    } else if (choice < 39) {
      follower_->refresh();
    } else if (import_ == nullptr) {
      const std::string copy = scratch_.path(std::to_string(++texts_));
      engine_->backup(copy);
      engine_.emplace(path_ = copy, kOptions);
      follower_.emplace(path_, kOptions);
    }
  }

  void check_engines() const {
    follower_->refresh();
    const Engine reopened(path_, kOptions);
    for (const Engine* engine : {&*engine_, &*follower_, &reopened}) {
      const Json described = engine->describe();
      REQUIRE(Json{described["events"], described["users"], described["sessions"]} == twin_.counts());
      REQUIRE((engine->scan() == reopened.scan()));
      REQUIRE(engine->scan({{"what", "users"}}) == reopened.scan({{"what", "users"}}));
      for (size_t k = 0; k < kUsers; ++k) {
        const Ask ask{.user = word('u', k), .rules = R"({"sources": ["model", "neighbours"], "seen": "allow"})"};
        REQUIRE(texts_in(*engine, ask.user) == twin_.texts_of(ask.user));
        REQUIRE(engine->recommend(ask) == reopened.recommend(ask));
      }
      check_same_trend(*engine, reopened);
    }

    // What a scan gives, another engine takes to mean the same.
    const Engine copy;
    Events events;
    for (const Json& row : reopened.scan()) {
      events.push_back({.user = row.value("user", ""),
                        .session = row.value("session", ""),
                        .item = row["item"],
                        .text = row["text"]});
    }
    copy.add(events);
    for (const std::string& id : twin_.users()) REQUIRE(texts_in(copy, id) == twin_.texts_of(id));
  }

 private:
  static constexpr size_t kUsers = 24;
  inline static const double kToday = std::floor(unix_now() / kSecondsPerDay);
  inline static const Json kOptions{{"threads", 1}, {"durability", "process"}};

  static Words texts_in(const Engine& engine, const std::string& user) {
    Words texts;
    for (const Json& row : engine.scan({{"user", user}}))
      texts.insert(row["text"].get<std::string>().substr(0, kWordSize));
    return texts;
  }

  /// Their unit depends on the first event that each has seen.
  static void check_same_trend(const Engine& one, const Engine& other) {
    const auto shares = [](const Engine& engine) {
      const Answer answer = engine.recommend({.count = 100, .rules = R"({"sources": ["trending"]})"});
      std::map<std::string, double> all;
      for (size_t i = 0; i < answer.items.size(); ++i)
        all[answer.items[i]] = answer.scores[i] / (answer.scores[0] + 1e-30);
      return all;
    };
    const auto expected = shares(other);
    for (const auto& [item, share] : shares(one)) REQUIRE(share == doctest::Approx(expected.at(item)).epsilon(1e-3));
  }

  std::string user() { return word('u', random_.below(kUsers)); }

  Events new_events(bool are_imported, bool have_sessions) {
    Events events(1 + random_.below(random_.below(4) == 0 ? 60 : 3));
    for (Event& event : events) {
      const uint32_t ids = have_sessions ? random_.below(4) : 1;
      if (ids != 0) event.user = user();
      if (ids % 3 == 0) event.session = word('s', texts_ / 16 + random_.below(30));
      event.item = std::to_string(random_.below(20));
      if (are_imported || random_.below(3) != 0)
        event.time = (kToday - 2 - random_.below(100)) * kSecondsPerDay + random_.below(999);
      if (random_.below(3) == 0) event.rating = 3 + random_.below(3);
      if (random_.below(3) == 0) event.value = random_.uniform();
      event.text = word('t', ++texts_) + std::string(random_.below(random_.below(20) == 0 ? 20000 : 200), '.');
    }
    return events;
  }

  void add(bool by_import) {
    Events events = new_events(by_import, true);
    by_import ? static_cast<void>(engine_->import(events)) : static_cast<void>(engine_->add(events));
    for (Event& event : events) {
      if (twin_.admits(event)) twin_.add(event);
    }
  }

  void stage() {
    if (import_ == nullptr)
      call([&](auto error) { return recsys_import_begin(engine_->get(), nullptr, &import_, error); });
    Events events = new_events(true, false);
    call([&](auto error) {
      return recsys_import_append(import_, to_abi(events).data(), events.size(), sizeof(recsys_event), error);
    });
    for (Event& event : events) {
      if (twin_.admits(event)) staged_.push_back(event);
    }
    const uint32_t ending = random_.below(5);
    if (ending > 1) return;
    if (ending == 0) {
      recsys_import_abort(import_);
    } else {
      call([&](auto error) { return recsys_import_commit(import_, nullptr, error); });
      for (const Event& event : staged_) twin_.add(event);
    }
    import_ = nullptr;
    staged_.clear();
  }

  void check_bytes() const {
    Words allowed = twin_.all_words();
    for (const Event& event : staged_) allowed.insert({event.user, event.text.substr(0, kWordSize)});
    Words found = words_in(read_file(path_) + read_file(path_ + "-wal"));
    REQUIRE(found.size() >= allowed.size() * 9 / 10);  // A few lie across the end of a page.
    std::erase_if(found, [&](const std::string& one) { return allowed.contains(one); });
    REQUIRE(Json(found) == Json::array());
  }

  Random random_;
  Scratch scratch_;
  std::string path_ = scratch_.path();
  std::optional<Engine> engine_{std::in_place, path_, kOptions};
  std::optional<Engine> follower_{std::in_place, path_, kOptions};
  Twin twin_;
  recsys_import* import_ = nullptr;
  Events staged_;
  size_t texts_ = 0;
};

}  // namespace

TEST_CASE("through merges, forgetting and expiry, every engine and the bytes of the file agree with a plain twin") {
  const char* const lives = std::getenv("RECSYS_LIVES");
  for (int seed = 0; seed < (lives != nullptr ? std::stoi(lives) : 3); ++seed) {
    Life life(seed);
    for (int step = 1; step <= 300; ++step) {
      INFO("seed ", seed, ", step ", step);
      life.step();
      if (step % 60 == 0) life.check_engines();
    }
  }
}

}  // namespace recsys::test

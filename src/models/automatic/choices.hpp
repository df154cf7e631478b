#pragma once

#include "models/automatic/auditions.hpp"
#include "models/ensemble/ensemble.hpp"

namespace recsys::models {

/// What auto was asked for, and what it has to say.
struct Brief {
  uint64_t seed;
  double latency;
  std::vector<std::string> models;  ///< If there are any, it tries no others.
  Json start;                       ///< Recipes whose options the contenders begin with.
  bool exportable;
  Json report = Json::object();

  /// Gives them their options from `start`, leaves the wanted ones, and adds those that are missing: the raters among
  /// them, or the others.
  void keep_wanted(std::vector<Contender>& contenders, bool rating) const;
  void note_winner(const Entry& entry);
};

/// Each fills its part of the cast, or leaves that empty if nothing could be tried. `deadline` is on the clock of the
/// training, which is an ensemble's, and includes the time that the part will take to finish. The first leaves the
/// ranker's options in the training.
void choose_members(Training& training, const Rehearsal& rehearsal, double deadline, Brief& brief, Cast& cast);
void choose_raters(Training& training, const Rehearsal& rehearsal, double deadline, Brief& brief, Cast& cast);

}  // namespace recsys::models

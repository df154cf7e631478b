#pragma once

#include "cli/engine.hpp"
#include "cli/files/event_file.hpp"
#include "cli/terminal/progress.hpp"

// What the commands that read a file of events share.
namespace recsys::cli {

// Shows how far a file has been read, and throws Interrupted once the user has asked to stop.
OnProgress reporting_to(Progress& progress);

// Returns the library's report.
Json import_events(const Engine& engine, EventFile& file);

// An empty engine in memory that accepts the same events as the database would.
Engine stand_in_for(const Engine& database);

}  // namespace recsys::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/config/config.h"
#include "formats/results_reader.h"
#include "report/answers/query.h"

namespace nightjar {

// From "commit", "branch", "pr", "run" and "time". Throws InputError.
RunDefaults ReadRunDefaults(const Query& query);

// Says so if a nightly among `results` is dated too early to get the summary that the configuration asks for.
std::optional<std::string> NoSummaryWarning(const RepoConfig& repo, Time comment_since, const Results& results);

// What the sender of `results` should know: the reader's warnings, and what will not be judged as they may expect.
std::vector<std::string> UploadWarnings(const RepoConfig& repo, const Rules& rules, const Results& results);

}  // namespace nightjar

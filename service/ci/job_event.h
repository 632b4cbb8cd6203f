#pragma once

#include <optional>
#include <string>

#include "ci/job_clone.h"
#include "forge/settings.h"
#include "forge/webhook.h"
#include "formats/text/read_options.h"

namespace nightjar {

// What the GITHUB_* variables, and the event's file, say of a job.
struct JobEvent {
  std::string name;  // Such as "schedule".
  std::string repository;
  ForgeSettings forge;
  std::string run_id;
  std::string summary_file;
  std::string branch;          // That it runs for. Empty for a tag or a PR.
  std::string default_branch;  // Empty if the event does not say.
  WebhookFacts facts;          // Its PR or its command, if it has one.

  // What it was asked to measure: by a PR, by the workflow that it follows, or by a dispatch's inputs.
  std::string head_commit;  // Empty where that is simply what the job has checked out.
  std::optional<PrNumber> pr;
  bool of_pull = false;    // Also if the number is unknown.
  bool from_fork = false;  // So its results are a stranger's word.

  // GitHub gives a fork's own job a token that can write nothing.
  bool IsReadOnly() const { return from_fork && name == "pull_request"; }
};

// Throws InputError, naming the variable.
JobEvent ReadJobEvent();

// The commit, branch and PR of results that name none. What `given` has goes first. Throws InputError if the clone's
// HEAD is not what the event is about.
RunDefaults PlaceResults(const JobEvent& event, const JobClone& clone, RunDefaults given);

}  // namespace nightjar

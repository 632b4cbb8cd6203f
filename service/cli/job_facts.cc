#include "cli/job_facts.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "bot/facts/repo_rules.h"
#include "formats/rules/rules_reader.h"

namespace nightjar {

std::string JobFacts::TrackedRevision(const Repository& clone) const {
  if (branches.empty()) return clone.HeadBranch();
  const std::string of_origin = "refs/remotes/origin/" + branches.front();
  return clone.Resolve(of_origin) ? of_origin : branches.front();
}

JobFacts ReadJobFacts(const Repository& clone, const std::string& data_branch) {
  const std::string name = data_branch.empty() ? std::string(kUsualDataBranch) : data_branch;
  const std::optional<std::string> commit = FindDataBranch(clone, name);
  if (!commit && data_branch.empty()) {
    throw InputError(
        fmt::format("there are no results: give --results FILE or --warehouse URL, or fetch the branch {} that "
                    "`nightjar ci` writes",
                    name));
  }
  if (!commit) throw InputError(fmt::format("--data-branch: the clone has no branch {}; fetch it", Quoted(name)));
  BranchStore stored(clone, commit, "job/facts");
  const JobSettings settings = ReadJobSettings(stored.store(), stored.repo());
  const RepoConfig config{.rules = ReadRules(settings.rules.empty() ? "generic" : settings.rules),
                          .rules_path = settings.rules_path};
  try {
    return {*commit, settings.branches, StandingRules(stored.store(), stored.repo(), config),
            stored.store().FactsSince(stored.repo(), {}, settings.branches).value_or(NewFacts())};
  } catch (const StoreError& error) {
    throw InputError(fmt::format("the branch {}: {}", name, error.what()));
  }
}

}  // namespace nightjar

#pragma once

// store: facts and posts in SQLite or PostgreSQL. Every write of a fact takes the repository's next sequence number, so
// that a process can ask for what is new since its last look. Verdicts are never stored. schema.h has the migrations.

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/acknowledgement.h"
#include "model/forge_facts.h"
#include "model/post.h"
#include "model/results.h"
#include "model/triage_change.h"
#include "store/database.h"

namespace nightjar {

using RepoId = int64_t;

struct StoredRepo {
  RepoId id = 0;
  std::string current_name;  // As the forge last gave it.
  std::optional<int64_t> forge_id;
  Time first_seen = 0;  // By the service; 0 until then.
};

// A repository is known by its first or its current name. The forge's id tells apart two that have had one name.
struct RepoKey {
  std::string name;
  std::optional<int64_t> forge_id;
};

std::optional<StoredRepo> FindRepo(Connection& sql, const RepoKey& key);

// Runs the engine's own check, and holds every run in force against its digest. Returns how many there are.
// Throws StoreError, naming the first damage.
int64_t CheckStore(Connection& sql);

// How far a reader has got in a repository's facts.
struct FactsCursor {
  int64_t seq = 0;
  int64_t epoch = 0;

  friend bool operator==(const FactsCursor&, const FactsCursor&) = default;
};

struct NewFacts {
  FactsCursor cursor;
  bool from_scratch = false;  // The store was rolled back: these are all the facts, and replace what the reader has.
  std::vector<PullRequest> pulls;
  // The digests of runs that were retracted or replaced. One that has come back since is in `results` too.
  std::set<std::string> withdrawn_runs;
  // The series of all the nightlies in force, if a withdrawn run may have been the only one to name some.
  std::optional<std::vector<Series>> series_in_force;
  std::vector<Results> results;
  std::vector<Acknowledgement> acknowledgements;
  std::vector<PrNumber> reopened;
  std::vector<TriageDecision> decisions;
  std::vector<TriageDecision> withdrawn_decisions;
};

// For an upload that has been held against the facts up to `seq`: `fits` is shown the nightlies' series stored since,
// while no other upload can be, and throws to refuse.
struct SeriesCheck {
  int64_t seq = 0;
  std::function<void(const std::vector<Series>&)> fits;
  std::vector<std::string> tracked;  // The repository's branches.
};

// Picks the runs that pass all that is set.
struct RunFilter {
  std::string commit;  // Or a prefix.
  std::string name;    // See RunName.
  std::optional<PrNumber> pr;
  std::string branch_of_pr;              // Runs without a number that name this branch count as that PR's.
  std::vector<std::string> heads_of_pr;  // An untrusted one must also be of one of these commits.
  std::optional<bool> untrusted;
  std::string digest;
};

struct ListedRun {
  Run run;  // Without its samples. Its id is its name.
  size_t samples = 0;
  bool retracted = false;
};

struct RunPage {
  std::vector<ListedRun> runs;
  int64_t total = 0;  // On all pages.
};

// Who did something, why and when, for the audit log.
struct AuditStamp {
  std::string who;
  std::string why;
  Time at = 0;
};

struct AuditEntry : AuditStamp {
  int64_t seq = 0;
  std::string action;
  std::string subject;
};

// Facts and posts, on SQLite or PostgreSQL. A write is whole and durable when it returns, and safe to repeat.
// Thread-safe. Throws StoreError.
class Store {
 public:
  // A PostgreSQL URL or the path of a SQLite file.
  explicit Store(std::string location) : database_(std::move(location)) {}

  // Finds a repository, or adds it. `now` is 0 for a caller other than the service.
  StoredRepo Repo(const RepoKey& key, Time now);
  // Only ever to an earlier time.
  void SetFirstSeen(RepoId repo, Time time);
  void IdentifyRepo(RepoId repo, int64_t forge_id, const std::string& current_name);

  // What a later sighting lacks is kept from an earlier one. A merge is never undone. Returns how many PRs changed.
  int AddPulls(RepoId repo, const std::vector<ForgePull>& pulls);
  // Returns how many runs were new. `now` is 0 for imported history, which did not just arrive.
  // An upload's PR runs come apart, so that the series which only they have never pass for a nightly's.
  int AddResults(RepoId repo, const Results& results, Time now, const std::optional<SeriesCheck>& check = {},
                 const Results& pr_runs = {});
  // For a source that reduces its own runs: each takes the place of that source's earlier runs with its id.
  // The state is saved in the same transaction.
  int ReplaceRuns(RepoId repo, const std::string& source, const Results& results, const std::string& state_key,
                  const std::string& state_value, Time now = Now());
  // Newest first, retracted ones too.
  RunPage ListRuns(RepoId repo, const RunFilter& filter, int64_t skip, int64_t most);
  // Retracts, or restores, the runs that the filter picks. Returns how many parts changed. Throws InputError for an
  // ambiguous prefix.
  int SetRetracted(RepoId repo, const RunFilter& filter, bool retracted, const AuditStamp& stamp);
  // For good. A retracted run is kept, so that sending it again does not bring it back. Returns how many were deleted.
  int DeleteRuns(RepoId repo, std::span<const std::string> digests, const AuditStamp& stamp);
  // The retracted runs that arrived after `time`, newest first, without their samples.
  std::vector<Run> RetractedSince(RepoId repo, Time time);
  // The series of the nightlies in force; one may come more than once. See NightlyBranchOf for `tracked`.
  std::vector<Series> KnownSeries(RepoId repo, const std::vector<std::string>& tracked = {});
  // The first of those nightlies that has a series which passes `test`. Its id is its name. This reads every run.
  std::optional<Run> FindNightlyWith(RepoId repo, const std::vector<std::string>& tracked, const SeriesTest& test);
  // How far the facts go now.
  FactsCursor LatestCursor(RepoId repo);
  // Empty if nothing has changed since `cursor`.
  std::optional<NewFacts> FactsSince(RepoId repo, const FactsCursor& cursor,
                                     const std::vector<std::string>& tracked = {});

  // False, and nothing is stored, if there is something to withdraw and none of it is in force. With a receipt, it does
  // nothing for a command that has one.
  bool Triage(RepoId repo, const TriageChange& change, const AuditStamp& stamp,
              const std::optional<CommandReceipt>& receipt = {});
  // Newest first.
  std::vector<AuditEntry> AuditLog(RepoId repo);

  // One with id 0 comes from the API, and is given a negative id.
  void AddCommand(RepoId repo, const ChatCommand& command);
  std::vector<ChatCommand> OpenCommands(RepoId repo);
  CommandProgress ProgressOf(RepoId repo, int64_t id);
  // Keeps the first reply that a command is given, and returns that.
  std::string SettleReply(RepoId repo, int64_t id, const std::string& reply, Time now);
  // How many of a person's commands have been given a reply after `time`.
  int RepliesSince(RepoId repo, const std::string& who, Time time);
  void CloseCommand(RepoId repo, int64_t id);

  std::optional<Post> FindPost(RepoId repo, const PostKey& key);
  Posts SelectPosts(RepoId repo, const PostQuery& query);
  void SavePost(RepoId repo, const PostKey& key, const Post& post);

  // Cursors and the like. Empty if never set.
  std::string State(RepoId repo, const std::string& key);
  void SetState(RepoId repo, const std::string& key, const std::string& value);

  Database& database() { return database_; }

 private:
  // Database::Write, for a write that readers of FactsSince are to see.
  void WriteFacts(RepoId repo, const Database::Work& work);

  Database database_;
  std::mutex mutex_;
  std::map<RepoId, FactsCursor> last_read_;  // Behind the mutex.
};

}  // namespace nightjar

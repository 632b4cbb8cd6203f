#pragma once

// forge: GitHub, Gitea and Slack. The bot knows only the interface Forge. RestForge speaks the REST API that GitHub and
// Gitea nearly share, with a subclass for each; DryRunForge reads from one and shows what it would write. ForgeClient
// signs in and keeps to the rate limits, and webhook.h reads what a forge sends of its own accord.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "forge/forge_error.h"
#include "model/forge_facts.h"

namespace nightjar {

// True for "owner/name" in the characters that forges allow.
bool IsRepoName(std::string_view name);

struct RepoDescription {
  int64_t id = 0;
  std::string name;  // "owner/name", as it is now.
  bool archived = false;
  bool administered = false;  // By the token's user.
  bool has_issues = true;
};

// One page of PRs, most recently updated first.
struct PullPage {
  std::vector<ForgePull> merged;
  std::vector<ForgePull> unmerged;  // Open or closed.
  std::optional<Time> newest_update, oldest_update;
  std::string next;  // Empty on the last page.
  std::string etag;
  bool unchanged = false;
};

struct OwnComment {
  int64_t id = 0;
  std::string body;
};

enum class IssueState : uint8_t {
  kOpen,
  kCompleted,   // Closed, as what it asked for was done.
  kNotPlanned,  // Closed otherwise. Gitea does not tell the two apart.
};

struct ForgeIssue {
  int number = 0;
  std::string title;
  std::string body;
  bool open = false;
  bool transferred = false;  // It lives on in another repository, and the other fields describe it there.
};

struct CommitCheck {
  enum class Conclusion { kSuccess, kWarning, kUnknown, kFailure };

  std::string commit;
  PrNumber pr;
  Conclusion conclusion = Conclusion::kUnknown;
  std::string title;
  std::string summary;
  std::string url;
};

// One repository on a forge. One thread at a time. Throws ForgeError.
class Forge {
 public:
  virtual ~Forge() = default;

  // "owner/name", as it was last described.
  virtual const std::string& name() const = 0;
  // Follows a rename. With `known_id`, it is not misled by another repository that has taken the old name.
  virtual RepoDescription Describe(std::optional<int64_t> known_id) = 0;

  virtual std::string GitToken() = 0;
  // For a token that may have been revoked before its time.
  virtual void ForgetGitToken() = 0;
  // The commit at the tip of a branch. Asking again costs no quota while it stays there.
  virtual std::string BranchTip(const std::string& branch) = 0;

  // `page` is empty for the first, else an earlier page's `next`. `etag` may be empty.
  virtual PullPage RecentPulls(const std::string& page, const std::string& etag) = 0;
  // A merged one comes with its merge commit and its number of commits, wherever those can be had.
  virtual std::optional<ForgePull> FindPull(PrNumber number) = 0;
  // The login of whoever opened it. Empty if that account is gone.
  virtual std::string AuthorOf(PrNumber number) = 0;

  // The commands in comments on PRs and issues since then, and the time of the latest comment of any kind.
  virtual std::pair<std::vector<ChatCommand>, Time> CommandsSince(Time since) = 0;
  virtual bool HasWriteAccess(const std::string& login) = 0;

  // A PR's number is also that of an issue.
  // Ours means that it starts or ends with the marker and has our author: anyone can copy a marker. Oldest first.
  virtual std::vector<OwnComment> OwnComments(int issue, std::string_view marker, std::optional<Time> since) = 0;
  virtual int64_t CreateComment(int issue, const std::string& body) = 0;
  virtual void EditComment(int issue, int64_t id, const std::string& body) = 0;
  virtual void DeleteComment(int issue, int64_t id) = 0;

  // Ours as for comments, open or closed, and changed since then. Oldest first.
  virtual std::vector<ForgeIssue> OwnIssues(std::string_view marker, std::optional<Time> since) = 0;
  // Empty if it was deleted, or is out of our sight. While issues are disabled, that cannot be told, and it throws.
  virtual std::optional<ForgeIssue> FindIssue(int number) = 0;
  // Returns its number.
  virtual int CreateIssue(const std::string& title, const std::string& body) = 0;
  virtual void EditIssue(int number, const std::string& body) = 0;
  virtual void SetIssueState(int number, IssueState state) = 0;

  // Leaves `label` as the only one of `ours` on the PR; none if it is empty.
  virtual void SetLabel(PrNumber pr, const std::string& label, const std::vector<std::string>& ours) = 0;
  // Repeating it adds nothing.
  virtual void PublishCheck(const CommitCheck& check) = 0;
  // False if a check is a commit status, which shows only the title.
  virtual bool ChecksHaveSummary() const = 0;
  // True while what is left of the hour's writes is best kept for what cannot wait.
  virtual bool IsShortOfWrites() const = 0;
  virtual void DispatchWorkflow(const std::string& workflow, const std::string& ref,
                                const std::map<std::string, std::string>& inputs) = 0;
};

}  // namespace nightjar

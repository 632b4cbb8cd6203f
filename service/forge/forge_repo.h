#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "forge/client.h"
#include "model/forge_facts.h"

namespace nightjar {

// True for "owner/name" in the characters that forges allow.
bool IsRepoName(std::string_view name);

struct RepoDescription {
  int64_t id = 0;
  std::string name;  // "owner/name", as it is now.
  bool archived = false;
  bool administered = false;  // By the token's user.
};

// One page of closed PRs, most recently updated first.
struct PullPage {
  std::vector<ForgePull> merged;
  std::optional<Time> newest_update, oldest_update;  // Of all its PRs, merged or not.
  std::string next;                                  // Empty on the last page.
  std::string etag;
  bool unchanged = false;
};

struct OwnComment {
  int64_t id = 0;
  std::string body;
};

struct CommitCheck {
  enum class Conclusion { kSuccess, kWarning, kUnknown, kFailure };

  std::string commit;
  int pr = 0;
  Conclusion conclusion = Conclusion::kUnknown;
  std::string title;
  std::string summary;
  std::string url;
};

// One repository on GitHub or Gitea. One thread at a time. Throws ForgeError.
class ForgeRepo {
 public:
  ForgeRepo(ForgeClient& client, std::string name) : client_(client), name_(std::move(name)) {}

  // Follows a rename. With `known_id`, it is not misled by another repository that has taken the old name.
  RepoDescription Describe(std::optional<int64_t> known_id);
  std::string GitToken() { return client_.Token(name_); }
  const std::string& name() const { return name_; }

  // The commit at the tip of a branch. Asking again costs no quota while it stays there.
  std::string BranchTip(const std::string& branch);

  // `page` is empty for the first, else an earlier page's `next`.
  PullPage ClosedPulls(const std::string& page, const std::string& etag = "");
  // With its merge commit and its number of commits, wherever those can be had. Empty unless it is merged.
  std::optional<ForgePull> MergedPull(int number);
  // The commands in comments on PRs since then, and the time of the latest comment of any kind.
  std::pair<std::vector<ChatCommand>, Time> CommandsSince(Time since);
  // Such as "read" or "admin".
  std::string PermissionOf(const std::string& login);
  bool HasWriteAccess(const std::string& login);

  // Ours means that it starts or ends with the marker and has our author: anyone can copy a marker. Oldest first.
  std::vector<OwnComment> OwnComments(int issue, std::string_view marker, std::optional<Time> since = {});
  int64_t CreateComment(int issue, const std::string& body);
  void EditComment(int64_t id, const std::string& body);
  void DeleteComment(int64_t id);

  // The names of the labels that the repository has.
  std::vector<std::string> Labels();
  // Leaves `label` as the only one of `ours` on the PR; none if it is empty.
  void SetLabel(int pr, const std::string& label, const std::vector<std::string>& ours);
  // A check run for an App, else a commit status. Repeating it adds nothing.
  void PublishCheck(const CommitCheck& check);
  // "active", or why the workflow does not run.
  std::string WorkflowState(const std::string& workflow);
  void DispatchWorkflow(const std::string& workflow, const std::string& ref,
                        const std::map<std::string, std::string>& inputs);

 private:
  struct KnownTip {
    std::string etag, commit;
  };

  bool IsGitea() const { return client_.settings().kind == ForgeKind::kGitea; }
  std::string PageSize() const { return IsGitea() ? "limit=50" : "per_page=100"; }
  HttpReply Call(const std::string& method, const std::string& path, const std::string& body = "");
  void ForEach(const std::string& path, const std::function<void(const nlohmann::json&)>& visit);
  // Gitea takes only labels that exist, and only by their ids.
  int64_t GiteaLabelId(const std::string& label);

  ForgeClient& client_;
  std::string name_;
  std::string described_etag_;
  RepoDescription described_;
  std::map<std::string, KnownTip> tips_;
};

}  // namespace nightjar

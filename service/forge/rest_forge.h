#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "forge/client.h"
#include "forge/forge.h"

namespace nightjar {

// What the REST APIs of GitHub and Gitea have in common.
class RestForge : public Forge {
 public:
  // Of the kind that the client's settings name.
  static std::unique_ptr<RestForge> Open(ForgeClient& client, std::string name);

  RestForge(ForgeClient& client, std::string name) : client_(client), name_(std::move(name)) {}

  const std::string& name() const override { return name_; }
  RepoDescription Describe(std::optional<int64_t> known_id) override;
  std::string GitToken() override;
  void ForgetGitToken() override;
  std::string BranchTip(const std::string& branch) override;
  PullPage RecentPulls(const std::string& page, const std::string& etag) override;
  std::optional<ForgePull> FindPull(PrNumber number) override;
  std::string AuthorOf(PrNumber number) override;
  std::pair<std::vector<ChatCommand>, Time> CommandsSince(Time since) override;
  bool HasWriteAccess(const std::string& login) override;
  std::vector<OwnComment> OwnComments(int issue, std::string_view marker, std::optional<Time> since) override;
  int64_t CreateComment(int issue, const std::string& body) override;
  void EditComment(int issue, int64_t id, const std::string& body) override;
  void DeleteComment(int issue, int64_t id) override;
  std::vector<ForgeIssue> OwnIssues(std::string_view marker, std::optional<Time> since) override;
  std::optional<ForgeIssue> FindIssue(int number) override;
  int CreateIssue(const std::string& title, const std::string& body) override;
  void EditIssue(int number, const std::string& body) override;
  void SetIssueState(int number, IssueState state) override;
  void SetLabel(PrNumber pr, const std::string& label, const std::vector<std::string>& ours) override;
  void PublishCheck(const CommitCheck& check) override;
  bool ChecksHaveSummary() const override;
  bool IsShortOfWrites() const override { return client_.IsShortOfWrites(name_); }
  void DispatchWorkflow(const std::string& workflow, const std::string& ref,
                        const std::map<std::string, std::string>& inputs) override;

  // For `doctor`. A permission is such as "read" or "admin".
  std::string PermissionOf(const std::string& login);
  // The names of the labels that the repository has.
  std::vector<std::string> Labels();
  // "active", or why the workflow does not run.
  std::string WorkflowState(const std::string& workflow);

 protected:
  // How an API spells what both have.
  struct Spelling {
    std::string_view full_page;      // A query parameter.
    std::string_view latest_first;   // Likewise.
    std::string_view tip_of_branch;  // A path in JSON.
    std::string_view issues_by;      // The start of a query, which a login ends.
    bool has_state_reason = false;   // An issue records why it was closed.
  };

  virtual Spelling spelling() const = 0;
  // Finds what the API's description of a merged PR leaves out.
  virtual void CompletePull(ForgePull& pull) = 0;
  // What names a label when it is added to a PR, and in the address that removes one that the PR has.
  virtual nlohmann::json LabelToAdd(const std::string& label) = 0;
  virtual std::string LabelToRemove(const nlohmann::json& label) const = 0;

  // `path` is under the repository's.
  HttpReply Call(const std::string& method, const std::string& path, const std::string& body = "");
  void ForEach(const std::string& path, const std::function<void(const nlohmann::json&)>& visit);

 private:
  // True for a comment or an issue that has our author and the marker.
  bool IsOurs(const nlohmann::json& post, std::string_view marker);

  struct KnownTip {
    std::string etag, commit;
  };

  ForgeClient& client_;
  std::string name_;
  std::string described_etag_;
  RepoDescription described_;
  std::map<std::string, KnownTip> tips_;
};

}  // namespace nightjar

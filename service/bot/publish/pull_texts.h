#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/post.h"
#include "report/present/report_context.h"

namespace nightjar {

// What a PR's comment and check would say. The conclusion is cheap to describe. A text takes an assessment in full, so
// it is rendered only when it is asked for, and once.
//
// The fingerprint of either post is a hash of the firm conclusion, a digit for the verdict, a hash of the pooled
// conclusion, and one of the text.
class PullTexts {
 public:
  // Both must outlive it.
  PullTexts(const ReportContext& context, const Assessment& summary);

  bool IsConclusionOf(const PostContent& shown) const { return shown.fingerprint.starts_with(conclusion_hashes_); }
  bool IsFirmConclusionOf(const PostContent& shown) const;
  // True if it shows the same firm conclusion, but a milder verdict.
  bool IsWorseThan(const PostContent& shown) const;
  // True if it reads as Comment() does.
  bool IsCommentOf(const PostContent& shown);

  const std::string& Comment();
  std::string Headline();

  PostContent ContentFor(std::string_view text) const;
  PostContent CommentContent();

 private:
  const Assessment& Full();

  const ReportContext& context_;
  const Assessment& summary_;
  std::string conclusion_hashes_;
  std::optional<Assessment> full_;
  std::optional<std::string> comment_;
};

// The last hash of a fingerprint, which is of the text in those of every release. Empty if the content is not known.
std::string TextHashOf(const PostContent& content);

}  // namespace nightjar

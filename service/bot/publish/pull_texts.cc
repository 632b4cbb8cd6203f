#include "bot/publish/pull_texts.h"

#include <algorithm>

#include "base/stages.h"
#include "bot/publish/conclusions.h"
#include "bot/publish/policy.h"
#include "report/posts/pull_posts.h"

namespace nightjar {
namespace {

// Every verdict that is no bad news is the lowest.
char DigitOf(Verdict verdict) {
  return verdict < Verdict::kWatch ? '0' : static_cast<char>('0' + static_cast<int>(verdict));
}

}  // namespace

PullTexts::PullTexts(const ReportContext& context, const Assessment& summary) : context_(context), summary_(summary) {
  const PullConclusion conclusion = DescribeConclusion(context, summary);
  conclusion_hashes_ = ContentHash(conclusion.firm) + DigitOf(summary.verdict) + ContentHash(conclusion.pooled);
}

bool PullTexts::IsFirmConclusionOf(const PostContent& shown) const {
  return shown.fingerprint.starts_with(std::string_view(conclusion_hashes_).substr(0, kContentHashDigits));
}

bool PullTexts::IsWorseThan(const PostContent& shown) const {
  return IsFirmConclusionOf(shown) && DigitOf(summary_.verdict) > shown.fingerprint[kContentHashDigits];
}

bool PullTexts::IsCommentOf(const PostContent& shown) {
  return !shown.fingerprint.empty() && TextHashOf(shown) == TextHashOf(CommentContent());
}

const Assessment& PullTexts::Full() {
  if (!full_) full_ = context_.assessor.Assess(*summary_.pull, Detail::kFull);
  return *full_;
}

const std::string& PullTexts::Comment() {
  if (!comment_) comment_ = Timed(Stage::kRender, [&] { return RenderComment(context_, Full()); });
  return *comment_;
}

std::string PullTexts::Headline() {
  return Timed(Stage::kRender, [&] { return RenderHeadline(context_, Full()); });
}

PostContent PullTexts::ContentFor(std::string_view text) const {
  return {PostContent::State::kCurrent, conclusion_hashes_ + ContentHash(text)};
}

PostContent PullTexts::CommentContent() {
  // A user's template may read the same with and without an alarm, which is news all the same.
  return ContentFor(summary_.alarm ? "alarm " + Comment() : Comment());
}

std::string TextHashOf(const PostContent& content) {
  const std::string& fingerprint = content.fingerprint;
  return fingerprint.substr(fingerprint.size() - std::min(fingerprint.size(), kContentHashDigits));
}

}  // namespace nightjar

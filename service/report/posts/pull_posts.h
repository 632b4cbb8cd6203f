#pragma once

// report/posts: the texts that only the service sends. A PR gets a follow-up, a check's title and replies to commands;
// a branch gets notices. The verdict comment and the nightly summary are in report/present, as commands print them too.
// Each comment starts with a hidden marker, by which the service finds it again.

#include <cstdint>
#include <string>

#include "report/present/comment.h"

namespace nightjar {

// The follow-up that announces a verdict which has worsened, since an edit notifies nobody.
std::string AlertMarker(Verdict verdict);
std::string RenderAlert(const ReportContext& context, const Assessment& assessment);

// One line of plain text, for a check run or a commit status.
std::string RenderHeadline(const ReportContext& context, const Assessment& assessment);

}  // namespace nightjar

#pragma once

#include "report/present/presenter.h"

namespace nightjar {

// Sets what a comment's headline and advice are made from: one true flag for the next step, such as
// "next_fix_or_revert", one for the blame, such as "blame_joint", and the words that go with them.
void SetConclusion(const Presenter& show, const Assessment& assessment, View& view);

}  // namespace nightjar

#pragma once

#include "analysis/assess/assessment.h"

namespace nightjar {

// From the other conclusions of `assessment`.
NextStep ChooseNextStep(const Assessment& assessment);

}  // namespace nightjar

#pragma once

#include <filesystem>

#include "report/present/templates.h"

namespace nightjar {

// The built-in templates, with those in `folder` in their place; an empty path means none. Throws InputError.
Templates LoadTemplates(const std::filesystem::path& folder);

}  // namespace nightjar

#pragma once

#include "store/connection.h"

namespace nightjar {

// Part of migration 2. Format 1 kept a post's key in a name such as "alert:12:failure", and its state in special values
// of the content hash. This moves each row of format_1_posts into the typed columns of `posts`, and drops the old
// table.
void MoveFormat1Posts(Connection& sql);

}  // namespace nightjar

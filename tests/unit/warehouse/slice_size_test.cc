#include "warehouse/slice_size.h"

#include <doctest/doctest.h>

namespace nightjar {
namespace {

TEST_CASE("a slice that was halved grows back, and no further") {
  SliceSize size(7);
  size.Refused(7);
  CHECK(size.Get() == 4);
  size.Refused(2);
  for (const int expected : {1, 2, 4, 7, 7}) {
    for (int pass = 0; pass < SliceSize::kPassesToGrow; ++pass) {
      CHECK(size.Get() == expected);
      size.Passed();
    }
  }
}

}  // namespace
}  // namespace nightjar

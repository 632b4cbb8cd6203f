#include <doctest/doctest.h>

#include <map>
#include <random>
#include <vector>

#include "base/shared_array.h"
#include "base/shared_map.h"

namespace nightjar {
namespace {

TEST_CASE("a shared map agrees with std::map, and so does each copy that was taken on the way") {
  std::mt19937 random(1);
  SharedMap<int, int> map;
  std::map<int, int> model;
  std::vector<std::pair<SharedMap<int, int>, std::map<int, int>>> copies;
  for (int step = 0; step < 12'000; ++step) {
    const int key = static_cast<int>(random() % 1500);
    // It grows to several pages, and then shrinks until they empty.
    if (step > 6000 || random() % 4 == 0) {
      map.Erase(key);
      model.erase(key);
    } else {
      map.Edit(key) = model[key] = step;
    }
    if (step % 700 == 0) copies.emplace_back(map, model);
  }
  for (const auto& [copy, expected] : copies) {
    std::map<int, int> found;
    for (const auto& entry : copy) found.insert(found.end(), entry);
    REQUIRE(found == expected);
    for (int key = -1; key < 1501; key += 7) {
      const auto bound = expected.lower_bound(key);
      REQUIRE(
          (bound == expected.end() ? copy.LowerBound(key) == copy.end() : copy.LowerBound(key)->first == bound->first));
      REQUIRE((copy.Find(key) != nullptr) == expected.contains(key));
    }
  }
}

TEST_CASE("copies of a shared array keep their items, whichever of them changes") {
  std::mt19937 random(2);
  std::vector<std::pair<SharedArray<int>, std::vector<int>>> copies(1);
  for (int step = 0; step < 2000; ++step) {
    if (step % 40 == 0) copies.push_back(copies[random() % copies.size()]);
    auto& [array, model] = random() % 3 == 0 ? copies[random() % copies.size()] : copies.back();
    if (random() % 20 == 0) {
      const auto prepend = [&](std::vector<int>& items) { items.insert(items.begin(), step); };
      array.Edit(prepend);
      prepend(model);
    } else {
      array.PushBack(step);
      model.push_back(step);
    }
  }
  for (const auto& [array, model] : copies) CHECK(std::vector(array.begin(), array.end()) == model);
}

TEST_CASE("appending to a shared array copies nothing while there is room") {
  SharedArray<int> array;
  array.Edit([](std::vector<int>& items) { items.reserve(2); });
  array.PushBack(1);
  const SharedArray<int> earlier = array;
  array.PushBack(2);
  CHECK(array.begin() == earlier.begin());
  CHECK(earlier.size() == 1);
}

}  // namespace
}  // namespace nightjar

#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "base/copy_on_write.h"

namespace nightjar {

// An ordered map that its copies share: a B+ tree of two levels, in which an edit copies one page. See CopyOnWrite for
// the use by threads. An edit invalidates this copy's iterators and references.
template <typename Key, typename Value>
class SharedMap {
 public:
  using Entry = std::pair<Key, Value>;

  // Enough for a loop.
  class Iterator {
   public:
    const Entry& operator*() const { return (*map_->pages_[page_])[index_]; }
    const Entry* operator->() const { return &**this; }
    bool operator==(const Iterator&) const = default;
    Iterator& operator++() {
      if (++index_ == map_->pages_[page_]->size()) *this = {map_, page_ + 1, 0};
      return *this;
    }

   private:
    friend class SharedMap;
    Iterator(const SharedMap* map, size_t page, size_t index) : map_(map), page_(page), index_(index) {}

    const SharedMap* map_;
    size_t page_;
    size_t index_;
  };

  bool empty() const { return pages_.empty(); }
  Iterator begin() const { return {this, 0, 0}; }
  Iterator end() const { return {this, pages_.size(), 0}; }

  // The first entry whose key is not less than `key`.
  Iterator LowerBound(const Key& key) const {
    const size_t page = PageOf(key);
    return {this, page, page == pages_.size() ? 0 : IndexIn(*pages_[page], key)};
  }

  const Value* Find(const Key& key) const {
    const Iterator found = LowerBound(key);
    return found != end() && found->first == key ? &found->second : nullptr;
  }

  // Adds the key, with a default value, if it is absent.
  Value& Edit(const Key& key) {
    if (pages_.empty()) {
      pages_.emplace_back();
      last_keys_.push_back(key);
    }
    size_t page = std::min(PageOf(key), pages_.size() - 1);
    if (pages_[page]->size() == kPageEntries) {
      SplitPage(page);
      if (last_keys_[page] < key) ++page;
    }
    Page& entries = pages_[page].Edit();
    auto entry = entries.begin() + IndexIn(entries, key);
    if (entry == entries.end() || entry->first != key) entry = entries.emplace(entry, key, Value());
    last_keys_[page] = entries.back().first;
    return entry->second;
  }

  void Erase(const Key& key) {
    if (Find(key) == nullptr) return;
    const size_t page = PageOf(key);
    Page& entries = pages_[page].Edit();
    entries.erase(entries.begin() + IndexIn(entries, key));
    if (entries.empty()) {
      pages_.erase(pages_.begin() + page);
      last_keys_.erase(last_keys_.begin() + page);
    } else {
      last_keys_[page] = entries.back().first;
    }
  }

 private:
  using Page = std::vector<Entry>;

  // A copy of the map costs a pointer for each page, and an edit costs a page. At 100,000 entries this evens them out.
  static constexpr size_t kPageEntries = 256;

  size_t PageOf(const Key& key) const {
    return std::lower_bound(last_keys_.begin(), last_keys_.end(), key) - last_keys_.begin();
  }

  static size_t IndexIn(const Page& entries, const Key& key) {
    const auto before = [&](const Entry& entry) { return entry.first < key; };
    return std::partition_point(entries.begin(), entries.end(), before) - entries.begin();
  }

  void SplitPage(size_t page) {
    Page& lower = pages_[page].Edit();
    const auto middle = lower.begin() + kPageEntries / 2;
    Page upper(std::make_move_iterator(middle), std::make_move_iterator(lower.end()));
    lower.erase(middle, lower.end());
    last_keys_.insert(last_keys_.begin() + page, lower.back().first);
    pages_.emplace(pages_.begin() + page + 1, std::move(upper));
  }

  std::vector<CopyOnWrite<Page>> pages_;  // None is empty.
  std::vector<Key> last_keys_;            // Of each page.
};

}  // namespace nightjar

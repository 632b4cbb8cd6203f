#pragma once

#include <memory>
#include <utility>

namespace nightjar {

// A value that its copies share until one of them edits it.
//
// Any thread may read a copy while one writer edits the original. The writer must keep the last copy that it handed out
// alive: then whatever a reader has ever seen counts as shared, and is never edited in place. The same holds for
// SharedArray and SharedMap.
template <typename T>
class CopyOnWrite {
 public:
  CopyOnWrite() : value_(std::make_shared<T>()) {}
  explicit CopyOnWrite(T value) : value_(std::make_shared<T>(std::move(value))) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  T& Edit() {
    if (value_.use_count() > 1) value_ = std::make_shared<T>(*value_);
    return *value_;
  }

 private:
  std::shared_ptr<T> value_;
};

}  // namespace nightjar

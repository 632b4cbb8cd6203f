#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace nightjar {

// A contiguous array that its copies share. Appending copies nothing, because an earlier copy never reads past its own
// size. Any other change copies the array first. See CopyOnWrite for the use by threads.
template <typename T>
class SharedArray {
 public:
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](size_t index) const { return data_[index]; }
  const T& back() const { return data_[size_ - 1]; }

  void PushBack(T item) {
    // Growing would move the items from under the other copies.
    if (!EndsStorage() || (size_ == storage_->capacity() && storage_.use_count() > 1)) Detach();
    storage_->push_back(std::move(item));
    ViewStorage();
  }

  // `change` is given the items as a vector.
  template <typename Change>
  void Edit(const Change& change) {
    if (!EndsStorage() || storage_.use_count() > 1) Detach();
    change(*storage_);
    ViewStorage();
  }

 private:
  bool EndsStorage() const { return storage_ != nullptr && storage_->size() == size_; }

  void Detach() {
    auto own = std::make_shared<std::vector<T>>();
    own->reserve(size_ + size_ / 4 + 1);
    own->assign(begin(), end());
    storage_ = std::move(own);
  }

  void ViewStorage() {
    data_ = storage_->data();
    size_ = storage_->size();
  }

  std::shared_ptr<std::vector<T>> storage_;  // Only the writer looks inside.
  const T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace nightjar

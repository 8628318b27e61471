#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace ridge {

// Keeps the values that were used last, up to a total weight. Of several threads that want the same
// one, the first makes it and the rest wait. A failure is not kept.
template <typename Value>
class Cache {
 public:
  using Pointer = std::shared_ptr<Value>;

  // `weigh` gives a value's share of the room, which is 1 in all.
  explicit Cache(std::function<double(const Value&)> weigh) : weigh_(std::move(weigh)) {}

  // A value of another revision under the same key is dropped.
  Pointer Get(const std::string& key, const std::string& revision,
              const std::function<Pointer()>& make) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, [](auto& entry) { return entry->key; });
    if (found != entries_.end() && (*found)->revision == revision) {
      entries_.splice(entries_.begin(), entries_, found);
      const std::shared_future<Pointer> value = entries_.front()->value;
      lock.unlock();
      return value.get();
    }
    if (found != entries_.end()) entries_.erase(found);
    std::packaged_task<Pointer()> task(make);
    const auto entry = std::make_shared<Entry>(Entry{key, revision, task.get_future()});
    entries_.push_front(entry);
    lock.unlock();

    task();
    lock.lock();
    try {
      entry->weight = weigh_(*entry->value.get());
    } catch (...) {
      entries_.remove(entry);
      throw;
    }
    MakeRoom();
    return entry->value.get();
  }

  void Clear() {
    const std::scoped_lock lock(mutex_);
    entries_.clear();
  }

 private:
  struct Entry {
    std::string key;
    std::string revision;
    std::shared_future<Pointer> value;
    double weight = 0;
  };

  // The two sides of a comparison stay, however large they are.
  void MakeRoom() {
    double total = 0;
    size_t count = 0;
    entries_.remove_if([&](const std::shared_ptr<Entry>& entry) {
      total += entry->weight;
      return ++count > 2 && total > 1;
    });
  }

  std::function<double(const Value&)> weigh_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  // The last one used is first.
};

}  // namespace ridge

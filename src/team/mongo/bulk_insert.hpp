#pragma once

#include <future>
#include <utility>
#include <vector>

#include "team/mongo/connection.hpp"

namespace ridge::mongo {

// Fills a collection in batches. One is sent while the next is made, so the connection is in use
// until Finish.
class BulkInsert {
 public:
  BulkInsert(Connection& connection, Namespace into)
      : connection_(connection), into_(std::move(into)) {}

  void Add(Document document) {
    ++count_;
    batch_bytes_ += document.Bytes();
    batch_.push_back(std::move(document));
    if (batch_bytes_ >= kBatchBytes || batch_.size() >= kBatchDocuments) Send();
  }

  // Returns how many documents were added.
  int64_t Finish() {
    if (!batch_.empty()) Send();
    Wait();
    return count_;
  }

 private:
  static constexpr size_t kBatchBytes = size_t{12} << 20;
  static constexpr size_t kBatchDocuments = 20'000;

  void Wait() {
    if (sending_.valid()) sending_.get();
  }

  void Send() {
    Wait();
    batch_bytes_ = 0;
    sending_ = std::async(std::launch::async, [this, batch = std::exchange(batch_, {})] {
      connection_.Insert(into_, batch);
    });
  }

  Connection& connection_;
  Namespace into_;
  std::vector<Document> batch_;
  size_t batch_bytes_ = 0;
  int64_t count_ = 0;
  std::future<void> sending_;  // Last, as destroying it waits for the thread.
};

}  // namespace ridge::mongo

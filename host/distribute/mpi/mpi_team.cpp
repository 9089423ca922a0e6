// A Team over MPI_COMM_WORLD. MPI's default handler ends the whole job on an error, so no call here returns one.
#include <chrono>
#include <numeric>
#include <thread>

#include <mpi.h>

#include <warpath/team.h>

namespace warpath {
namespace {

// MPI waits by spinning, which would take a core from a rank that still loads, renders or writes.
void wait_politely(MPI_Request& request) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    if (std::chrono::steady_clock::now() - start > 1ms) std::this_thread::sleep_for(50us);
  }
}

class MpiTeam final : public Team {
 public:
  MpiTeam() {
    MPI_Initialized(&was_started_);
    int level = 0;
    if (was_started_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node_);
    MPI_Comm_free(&node);
  }

  ~MpiTeam() override {
    if (was_started_ == 0) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int rank_on_node() const override { return rank_on_node_; }

  std::vector<std::string> gather(const std::string& message) override {
    const auto length = static_cast<int>(message.size());
    std::vector<int> lengths(size_);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
    wait_politely(request);

    std::vector<int> offsets(size_ + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    std::string all(offsets.back(), '\0');
    MPI_Allgatherv(message.data(), length, MPI_BYTE, all.data(), lengths.data(), offsets.data(), MPI_BYTE,
                   MPI_COMM_WORLD);
    std::vector<std::string> messages(size_);
    for (int rank = 0; rank < size_; ++rank) messages[rank] = all.substr(offsets[rank], lengths[rank]);
    return messages;
  }

  void sum(std::span<std::uint64_t> words) override {
    MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : words.data(), rank_ == 0 ? words.data() : nullptr,
               static_cast<int>(words.size()), MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  }

 private:
  int was_started_ = 0;  // by the program that uses the library, which then also ends it
  int rank_ = 0;
  int size_ = 1;
  int rank_on_node_ = 0;
};

}  // namespace

// join_mpi() finds this by its name, and owns the result.
extern "C" Team* warpath_join_mpi() { return new MpiTeam; }

}  // namespace warpath

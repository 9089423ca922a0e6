// Every exchange among ranks can carry a failure in place of its message, so a rank that fails needs only one more.
#include <algorithm>

#include <dlfcn.h>
#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/team.h>

namespace warpath {
namespace {

enum Tag : char { message_tag = 'm', input_tag = 'i', system_tag = 's' };

// A failure that has already been sent to every rank.
class SharedError : public Error {
  using Error::Error;
};

std::vector<std::string> exchange(Team& team, Tag tag, const std::string& text) {
  std::vector<std::string> messages = team.gather(static_cast<char>(tag) + text);
  const auto failed = std::ranges::find_if(messages, [](const std::string& sent) { return sent[0] != message_tag; });
  if (failed != messages.end()) {
    const auto others = std::ranges::count(messages, *failed) - 1;
    const std::string who =
        fmt::format("rank {}{}: ", failed - messages.begin(), others > 0 ? fmt::format(" and {} more", others) : "");
    throw SharedError((others + 1 == team.size() ? "" : who) + failed->substr(1),
                      failed->front() == input_tag ? Error::Kind::input : Error::Kind::system);
  }
  for (std::string& message : messages) message.erase(0, 1);
  return messages;
}

}  // namespace

std::vector<std::string> share(Team* team, const std::string& message) {
  return team == nullptr ? std::vector{message} : exchange(*team, message_tag, message);
}

void together(Team* team, const std::function<void()>& work) {
  if (team == nullptr) return work();
  Tag tag = message_tag;
  std::string failure;
  try {
    work();
  } catch (const SharedError&) {
    throw;
  } catch (const Error& error) {
    tag = error.kind() == Error::Kind::input ? input_tag : system_tag;
    failure = error.what();
  } catch (const std::bad_alloc&) {
    tag = system_tag;
    failure = "out of memory; run fewer ranks on each node, or lower `Settings::width/height`";
  } catch (const std::exception& error) {
    tag = system_tag;
    failure = error.what();
  }
  exchange(*team, tag, failure);
}

std::shared_ptr<Team> join_mpi() {
  // MPI's own plugins look for its symbols among the global ones. It is never unloaded.
  const std::string name = "libwarpath_mpi.so";
  void* module = dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* join = module == nullptr ? nullptr : dlsym(module, "warpath_join_mpi");
  if (join == nullptr) {
    // The loader's message begins with the file that it could not open: the module, or a library that it needs.
    const std::string cause = dlerror();
    const char* advice = cause.starts_with(name + ":")
                             ? "this copy of warpath lacks its MPI module, so use one that was built with MPI"
                             : "put Open MPI's library on LD_LIBRARY_PATH";
    throw Error(fmt::format(
        "`DeviceChoice::team`: MPI cannot be loaded ({}); {}, or split the render with `Plan::shard`", cause, advice));
  }
  return std::shared_ptr<Team>(reinterpret_cast<Team* (*)()>(join)());
}

}  // namespace warpath

// The library's errors and messages, as Python sees them. An Error becomes warpath.Error.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <warpath/error.h>

#include "host/python/binding/module.h"

namespace warpath::python {

// Names and paths from a file need not be UTF-8.
nb::str text(std::string_view bytes);

std::string with_argument_names(std::string_view message);
nb::tuple messages(const std::vector<std::string>& lines);

// Throws what becomes a ValueError.
[[noreturn]] inline void refuse(std::string_view message) { throw std::invalid_argument(std::string(message)); }

// For work that reads no file, so that bad input can only be a wrong argument.
template <typename Work>
auto checking_arguments(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::input) refuse(error.what());
    throw;
  }
}

template <typename Choice>
Choice named(const std::map<std::string, Choice>& choices, const std::string& name, const char* argument) {
  if (const auto found = choices.find(name); found != choices.end()) return found->second;
  std::string known;
  for (const auto& choice : choices) known += (known.empty() ? "" : ", ") + choice.first;
  refuse(std::string(argument) + ": \"" + name + "\" is none of " + known);
}

}  // namespace warpath::python

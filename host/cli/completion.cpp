#include "host/cli/completion.h"

#include <algorithm>
#include <span>

#include "host/cli/options.h"

namespace warpath::cli {
namespace {

using Words = std::vector<std::string>;

struct Option {
  Words names;  // with their dashes; none for a positional argument
  std::string description;
  bool takes_value = false;
  bool takes_file = false;
  std::string choices;  // separated by spaces
};

struct Command {
  std::string name;  // empty for the program itself
  std::string description;
  std::vector<Option> options;
  std::string choices;  // of its positional argument; with none, it takes files
};

Option describe(const CLI::Option& option) {
  Option result{.description = option.get_description(), .takes_value = option.get_items_expected_max() > 0};
  for (const std::string& name : option.get_snames()) result.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) result.names.push_back("--" + name);
  Words values = split(option.get_type_name(), '|');
  result.takes_file =
      std::ranges::any_of(values, [](const std::string& value) { return value.starts_with("FILE") || value == "DIR"; });
  std::erase_if(values, [](const std::string& value) {
    return value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos;
  });
  if (!result.takes_file) result.choices = join(values, " ");
  return result;
}

Command describe(const CLI::App& app) {
  Command command{.name = app.get_parent() == nullptr ? "" : app.get_name(), .description = app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;
    if (option->nonpositional()) {
      command.options.push_back(describe(*option));
    } else {
      command.choices = describe(*option).choices;
    }
  }
  return command;
}

// The program comes first.
std::vector<Command> commands_of(const CLI::App& program) {
  std::vector<Command> commands{describe(program)};
  Words names;
  for (const CLI::App* command : program.get_subcommands({})) {
    commands.push_back(describe(*command));
    names.push_back(command->get_name());
  }
  commands.front().choices = join(names, " ");
  return commands;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string for_bash(const std::vector<Command>& commands) {
  std::string values;
  std::string rest;
  for (const Command& command : commands) {
    Words names;
    for (const Option& option : command.options) {
      for (const std::string& name : option.names) {
        names.push_back(name);
        if (!option.takes_value) continue;
        values +=
            fmt::format("    {}:{}) words='{}' files={} ;;\n", command.name, name, option.choices, option.takes_file);
      }
    }
    rest += fmt::format("        {}:-*) words='{}' files=false ;;\n", command.name, fmt::join(names, " "));
    rest +=
        fmt::format("        {}:*) words='{}' files={} ;;\n", command.name, command.choices, command.choices.empty());
  }
  return fmt::format(R"script(_warpath() {{
  local word=$2 previous=$3 command='' each words files
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for each in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ ' {} ' == *" $each "* ]] && command=$each && break
  done
  case $command:$previous in
{}    *)
      case $command:$word in
{}      esac
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if $files; then compopt -o default; fi
}}
complete -F _warpath warpath
)script",
                     commands.front().choices, values, rest);
}

std::string zsh_quoted(std::string_view text) { return '"' + escaped(text, "\\\"$`") + '"'; }

std::string zsh_options(const Command& command) {
  std::string lines;
  for (const Option& option : command.options) {
    const std::string action = option.takes_file ? "_files" : option.choices.empty() ? " " : "(" + option.choices + ")";
    for (const std::string& name : option.names) {
      const char* joint = !option.takes_value ? "" : name.starts_with("--") ? "=" : "+";
      lines += " \\\n      " + zsh_quoted(fmt::format("*{}{}[{}]{}", name, joint, escaped(option.description, "\\[]"),
                                                      option.takes_value ? ":value:" + action : ""));
    }
  }
  return lines;
}

std::string for_zsh(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : std::span(commands).subspan(1)) {
    names += "    " + zsh_quoted(command.name + ":" + command.description) + "\n";
    cases += fmt::format("    {}) _arguments '*:argument:{}'{} ;;\n", command.name,
                         command.choices.empty() ? "_files" : "(" + command.choices + ")", zsh_options(command));
  }
  return fmt::format(R"script(#compdef warpath
_warpath() {{
  local context state state_descr line
  local -A opt_args
  local -a subcommands=(
{}  )
  _arguments '1:command:{{_describe command subcommands}}' '*::argument:->argument'{} && return
  [[ $state == argument ]] || return
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _warpath ]]; then _warpath "$@"; else compdef _warpath warpath; fi
)script",
                     names, zsh_options(commands.front()), cases);
}

std::string fish_quoted(std::string_view text) { return '"' + escaped(text, "\\\"$") + '"'; }

std::string for_fish(const std::vector<Command>& commands) {
  const std::string at_start = "complete -c warpath -n __fish_use_subcommand";
  std::string script;
  for (const Command& command : commands) {
    std::string start = at_start;
    if (!command.name.empty()) {
      script += fmt::format("{} -f -a {} -d {}\n", at_start, command.name, fish_quoted(command.description));
      start = fmt::format("complete -c warpath -n '__fish_seen_subcommand_from {}'", command.name);
      if (!command.choices.empty()) script += fmt::format("{} -f -a '{}'\n", start, command.choices);
    }
    for (const Option& option : command.options) {
      script += start;
      for (const std::string& name : option.names)
        script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (option.takes_value) script += option.takes_file ? " -r -F" : fmt::format(" -x -a '{}'", option.choices);
      script += fmt::format(" -d {}\n", fish_quoted(option.description));
    }
  }
  return script;
}

}  // namespace

void add_completion(CLI::App& program) {
  using Writer = std::string (*)(const std::vector<Command>&);
  const Names<Writer> shells{{"bash", for_bash}, {"fish", for_fish}, {"zsh", for_zsh}};
  const auto write = std::make_shared<Writer>();
  CLI::App& command = *program.add_subcommand("completion", "Print a script that lets a shell complete these commands");
  add_names(command, "shell", shells, [&target = *write](Writer chosen) { target = chosen; }, "")->required();
  command.callback([write, &program] { fmt::print("{}", (*write)(commands_of(program))); });
}

}  // namespace warpath::cli

// The options that say what picture to make, for every command that loads a scene.
#pragma once

#include <CLI/CLI.hpp>

#include <warpath/request.h>

namespace warpath::cli {

struct SceneArguments : SceneRequest {
  std::optional<std::uint64_t> samples;
};

// add_scene_options() adds these groups too.
void add_film_options(CLI::App& command, SceneArguments& arguments);
void add_light_options(CLI::App& command, SceneArguments& arguments);
void add_load_options(CLI::App& command, LoadOptions& options);
void add_define_option(CLI::App& command, LoadOptions& options);
void add_model_options(CLI::App& command, Staging& staging);

void add_gbuffer_option(CLI::App& command, Settings& settings);

void add_scene_options(CLI::App& command, SceneArguments& arguments);

// Loads and stages the scene, and prints its warnings and notes. Throws if it read one of the command's `outputs`.
StagedScene load_staged(const SceneArguments& arguments, const std::vector<std::filesystem::path>& outputs = {});

}  // namespace warpath::cli

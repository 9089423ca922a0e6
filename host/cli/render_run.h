// Running `render`: signals, MPI and printing around the library's render_to_files().
#pragma once

#include <warpath/request.h>

#include "host/cli/command.h"

namespace warpath::cli {

// Unless it throws or is a rank of MPI, it ends the process.
void run_render(RenderRequest request, DeviceChoice device, bool mpi, Console& console);

}  // namespace warpath::cli

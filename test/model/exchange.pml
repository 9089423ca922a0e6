/* A model, for spin, of how the exchange scheduler's warps pass paths to each other and exit.
 *
 * It follows megakernel/schedule/exchange/, with one lane for each warp. Each access to shared memory is a separate
 * step. Thresholds, timeouts, the deadline and what a ray hits are free choices, so the result holds for any values of
 * them. Memory is sequentially consistent here; on the GPU, fences and sync_lanes() make it so where it matters.
 *
 * Checked: a path has one owner at a time; when all warps have exited, every job that was fetched is finished, and all
 * jobs were fetched unless the deadline passed; and a warp that waits with jobs in hand is never left without a path
 * id that could reach it. FAULT plants a fault, which must be found. That warps exit in bounded time is left to the
 * emulator. The set for complex materials works like the one for shading, and is left out, as is the soft barrier.
 */
#ifndef WARPS
#define WARPS 2
#endif
#ifndef PATHS
#define PATHS 2
#endif
#ifndef JOBS
#define JOBS 3
#endif
#ifndef FAULT
#define FAULT 0
#endif
#if PATHS > 3
#error "take() chooses among three paths"
#endif
#define BATCH 2

#define NO_LAST_CHECK 1   /* a warp exits without checking the sets again */
#define PLAIN_TAKE 2      /* a warp trusts its load instead of its claim */
#define EXIT_WITH_JOBS 3  /* a warp exits with jobs that it has fetched but not begun */
#define DROP_FREE_IDS 4   /* an id that gets no job is dropped instead of freed */

#define TRACE 0
#define ENDED 1
#define SHADE 2
#define FREE 3
#define NONE PATHS

byte sets[4];
byte owned;           /* a bit for each id */
bool begun[PATHS];
bool bounced[PATHS];  /* one bounce is enough to reach every state */
byte fetched, finished, warps_exited;
bool closed, late;

inline give(set, path) {
  d_step { owned = owned & ~(1 << path); sets[set] = sets[set] | 1 << path; path = NONE }
}

/* It may get nothing, although the set was not empty when it was loaded. */
inline take(set, path) {
  atomic {
    if
    :: sets[set] & 1 -> wanted = 0
    :: sets[set] & 2 -> wanted = 1
    :: sets[set] & 4 -> wanted = 2
    :: sets[set] == 0 -> wanted = NONE
    fi
  }
  d_step {
    if
    :: wanted != NONE && (sets[set] & 1 << wanted || FAULT == PLAIN_TAKE) ->
      sets[set] = sets[set] & ~(1 << wanted);
      assert(!(owned & 1 << wanted));
      owned = owned | 1 << wanted;
      path = wanted
    :: else
    fi;
    wanted = 0
  }
}

inline trace_rays() {
  do
  :: if
    :: ray != NONE -> if :: give(ENDED, ray) :: !bounced[ray] -> give(SHADE, ray) fi
    :: else
    fi;
    take(TRACE, ray);
    if
    :: ray == NONE -> break
    :: ray != NONE -> break   /* with too few rays, it keeps this one and goes to shade */
    :: ray != NONE
    fi
  od
}

inline fetch_batch() {
  atomic {
    if
    :: fetched < JOBS -> jobs = (JOBS - fetched < BATCH -> JOBS - fetched : BATCH); fetched = fetched + jobs
    :: fetched > 0 -> late = true
    :: fetched == JOBS
    fi
  }
  if
  :: jobs == 0 -> closed = true
  :: else
  fi
}

inline replace_ended_path() {
  d_step { finished = finished + begun[id]; begun[id] = false }
  if
  :: kind == ENDED   /* too few ids for a whole batch */
  :: if
    :: jobs == 0 && !closed -> fetch_batch()
    :: else
    fi;
    d_step {
      if
      :: jobs > 0 -> jobs--; begun[id] = true; bounced[id] = false
      :: else
      fi
    }
  fi;
  if
  :: !begun[id] && FAULT == DROP_FREE_IDS -> d_step { owned = owned & ~(1 << id); id = NONE }
  :: !begun[id] && FAULT != DROP_FREE_IDS -> give(FREE, id)
  :: else
  fi
}

inline shade() {
  if
  :: sets[ENDED] != 0 -> kind = ENDED
  :: sets[SHADE] != 0 -> kind = SHADE
  :: sets[FREE] != 0 && (jobs > 0 || !closed) -> kind = FREE
  :: true -> kind = TRACE   /* no set was full enough when it was loaded */
  fi;
  if
  :: kind != TRACE -> take(kind, id)
  :: else
  fi;
  if
  :: id == NONE
  :: id != NONE && (only_shades || ray != NONE) -> give(kind, id)   /* too few paths for a warp */
  :: id != NONE ->
    busy = true;
    if
    :: kind != SHADE ->
      do
      :: replace_ended_path();
        if
        :: id != NONE   /* its camera ray has missed, so it ends at once */
        :: break
        fi
      od
    :: else -> bounced[id] = true
    fi;
    if
    :: id != NONE -> if :: give(TRACE, id) :: give(ENDED, id) fi
    :: else
    fi
  fi;
  kind = 0
}

proctype Warp(bool only_shades) {
  byte ray = NONE, id = NONE, wanted, kind, jobs;
  bool busy;
  do
  :: if
    :: !only_shades -> trace_rays()
    :: else
    fi;
    shade();
    if
    :: busy || ray != NONE -> busy = false
    :: else ->
      if
      :: only_shades -> if :: only_shades = false :: true fi
      :: else ->
        if
        :: FAULT == NO_LAST_CHECK && jobs == 0 -> break
        :: else
        fi;
        busy = sets[TRACE] != 0;
        busy = busy || sets[ENDED] != 0;
        busy = busy || sets[SHADE] != 0;
        busy = busy || (sets[FREE] != 0 && (jobs > 0 || !closed));
        if
        :: !busy && (jobs == 0 || FAULT == EXIT_WITH_JOBS) -> break   /* after its last pause */
        :: d_step { assert(jobs == 0 || (owned | sets[0] | sets[1] | sets[2] | sets[3]) != 0); busy = false }
        fi
      fi
    fi
  od;
  atomic {
    warps_exited++;
    assert(warps_exited < WARPS || (finished == fetched && (fetched == JOBS || late)))
  }
}

init {
  atomic {
    sets[ENDED] = (1 << PATHS) - 1;
    run Warp(false);
    do
    :: _nr_pr <= WARPS -> run Warp(true)
    :: _nr_pr <= WARPS -> run Warp(false)
    :: else -> break
    od
  }
}

// The page holds the state, and asks for one frame at a time. So a slow link gets fewer frames and no backlog, and a
// page that is hidden or closed leaves the server idle.
'use strict';

const element = id => document.getElementById(id);
const picture = element('picture');
const add = (a, b, scale = 1) => a.map((value, i) => value + scale * b[i]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = a => a.map(value => value / Math.hypot(...a));
const rounded = value => Number(value.toPrecision(5));

// Rodrigues's formula, about a unit axis.
function rotate(vector, axis, angle) {
  const along = add([0, 0, 0], axis, dot(axis, vector));
  return add(add(along, add(vector, along, -1), Math.cos(angle)), cross(axis, vector), Math.sin(angle));
}

let scene;
let state;
let settled = '';  // the state that needs no more frames, since its picture is finished or it was refused
let lastPointer = null;  // the latest event of a drag
const heldKeys = new Set();

async function post(path, body) {
  const response = await fetch(path + location.search, {method: 'POST', body: JSON.stringify(body)})
    .catch(() => { throw new Error('warpath does not answer. Is it still running?'); });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const ask = async (path, body) => (await post(path, body)).json();
const showError = error => { element('error').textContent = error.message; };

// The camera

const chosenCamera = () => scene.cameras[(state.camera ?? -1) + 1];
const currentPose = () => state.pose ?? chosenCamera().pose;

const poleMargin = 0.04;  // radians from straight up or down, where `up` would leave the roll undefined

// An orthographic eye backs away until the film's lower edge is above the target.
function clearOfGround({eye, target, orthographic_height}) {
  const back = add(eye, target, -1);
  const needed = orthographic_height / 2 / Math.max(Math.abs(unit(back)[1]), 0.05);
  return add(target, unit(back), Math.max(Math.hypot(...back), needed));
}

// `change` takes the pose with its axes, and returns the fields that differ. Few digits keep the command short.
function move(change) {
  const pose = currentPose();
  const way = add(pose.target, pose.eye, -1);
  const forward = unit(way);
  const right = unit(cross(forward, pose.up));
  // A camera with no roll turns about +Y, whatever its own `up`. One that looks straight down is first tilted a little.
  const isLevel = Math.abs(right[1]) < 1e-3 && cross(right, forward)[1] > -1e-6;
  const up = isLevel ? [0, 1, 0] : pose.up;
  const isAtPole = isLevel && Math.abs(forward[1]) > 0.9999;
  const tilted = isAtPole ? rotate(forward, right, -Math.sign(forward[1]) * poleMargin) : forward;
  const reach = Math.hypot(...way);
  const start = {...pose, up, eye: isAtPole ? add(pose.target, tilted, -reach) : pose.eye};
  const moved = {...start, ...change({...start, up: unit(up), forward: tilted, right, distance: reach})};
  if (moved.orthographic_height > 0 && scene.has_ground) moved.eye = clearOfGround(moved);
  const distance = Math.hypot(...add(moved.target, moved.eye, -1));
  if (!(distance > 1e-9 && distance < 1e15)) return;
  const decimals = Math.max(0, 4 - Math.floor(Math.log10(distance)));
  for (const key of ['eye', 'target']) moved[key] = moved[key].map(value => Number(value.toFixed(decimals)));
  state.pose = moved;
  state.camera = null;
  showState();
}

// It stops short of the poles, but may always leave them.
function turned({forward, right, up}, dx, dy) {
  const pitched = rotate(forward, right, -dy);
  const staysUpright = dot(cross(pitched, up), right) > Math.min(poleMargin, dot(cross(forward, up), right));
  return rotate(staysUpright ? pitched : forward, up, -dx);
}

const orbit = (dx, dy) => move(pose => ({eye: add(pose.target, turned(pose, 2.5 * dx, 2.5 * dy), -pose.distance)}));
const look = (dx, dy) => move(pose => ({target: add(pose.eye, turned(pose, -dx, -dy), pose.distance)}));
const shifted = (pose, step) => ({eye: add(pose.eye, step), target: add(pose.target, step)});

// The way across the view at that depth, for steps to the right and down that are shares of the picture's height.
function across(pose, depth, dx, dy) {
  const height = pose.orthographic_height || 2 * depth * Math.tan(pose.fov * Math.PI / 360);
  return add(add([0, 0, 0], pose.right, dx * height), cross(pose.right, pose.forward), -dy * height);
}

const pan = (dx, dy) => move(pose => shifted(pose, across(pose, pose.distance, -dx, -dy)));

function aimAt(depth, {x, y}) {
  const [dx, dy] = [(x - 0.5) * scene.width / scene.height, y - 0.5];
  move(pose => ({target: add(add(pose.eye, pose.forward, depth), across(pose, depth, dx, dy))}));
}

function zoom(factor) {
  move(pose => pose.orthographic_height ? {orthographic_height: rounded(pose.orthographic_height * factor)}
                                        : {eye: add(pose.target, pose.forward, -pose.distance * factor)});
}

const walkingKeys = {KeyW: ['forward', 1], KeyS: ['forward', -1], KeyD: ['right', 1], KeyA: ['right', -1],
                     KeyE: ['up', 1], KeyQ: ['up', -1]};

function walk(key, seconds) {
  const [axis, sign] = walkingKeys[key];
  move(pose => shifted(pose, add([0, 0, 0], pose[axis], sign * seconds * pose.distance / 2)));
}

async function pick(event, use) {
  const box = picture.getBoundingClientRect();
  const point = {x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height};
  const depth = await ask('/pick', {...state, ...point}).catch(showError);
  if (depth) use(depth, point);
}

function listenToPicture() {
  let dragged = 0;
  picture.onpointerdown = event => {
    picture.setPointerCapture(event.pointerId);
    lastPointer = event;
    dragged = 0;
  };
  picture.onpointerup = picture.onpointercancel = () => { lastPointer = null; };
  picture.onpointermove = event => {
    if (!lastPointer) return;
    const [dx, dy] = [event.clientX - lastPointer.clientX, event.clientY - lastPointer.clientY];
    if (dragged === 0 && Math.hypot(dx, dy) < 3) return;
    const action = event.shiftKey || event.buttons > 1 ? pan : event.ctrlKey ? look : orbit;
    action(dx / picture.clientHeight, dy / picture.clientHeight);
    lastPointer = event;
    ++dragged;
  };
  picture.onclick = event => {
    if (dragged === 0) pick(event, depth => { state.focus_distance = rounded(depth); showState(); });
  };
  picture.ondblclick = event => pick(event, aimAt);
  picture.oncontextmenu = event => event.preventDefault();
  picture.addEventListener('wheel', event => {
    event.preventDefault();
    zoom(Math.exp(Math.max(-120, Math.min(event.deltaY, 120)) / 800));
  }, {passive: false});
  picture.onkeydown = event => {
    if (!(event.code in walkingKeys) || event.ctrlKey || event.metaKey || heldKeys.has(event.code)) return;
    heldKeys.add(event.code);
    walk(event.code, 0.03);
  };
  picture.onkeyup = event => heldKeys.delete(event.code);
  picture.onblur = () => heldKeys.clear();
}

// The controls

function showState() {
  const values = {...state, camera: state.pose ? 'free' : state.camera ?? '', fov: rounded(currentPose().fov),
                  focus_distance: rounded(state.focus_distance), sky_rotation: (state.sky_rotation % 360 + 360) % 360};
  for (const id of ['camera', 'fov', 'aperture', 'focus_distance', 'sky', 'sky_rotation', 'exposure', 'tone_map', 'time'])
    element(id).value = values[id] ?? '';
  element('denoise').checked = state.denoise;
  element('fov').disabled = currentPose().orthographic_height > 0;
  element('sky_rotation').disabled = state.sky ? state.sky === 'none' : !scene.has_sky_map;
}

function listenToControls() {
  const number = id => element(id).value === '' ? null : Number(element(id).value);
  const on = (id, apply) => { element(id).onchange = () => { apply(); showState(); }; };
  for (const id of ['aperture', 'focus_distance']) on(id, () => { state[id] = number(id) ?? state[id]; });
  on('camera', () => Object.assign(state, {camera: number('camera'), pose: null}));
  on('fov', () => move(pose => ({fov: number('fov') ?? pose.fov})));
  on('exposure', () => { state.exposure = number('exposure'); });
  on('tone_map', () => { state.tone_map = element('tone_map').value; });
  on('layer', () => { state.layer = element('layer').value || null; });
  on('denoise', () => { state.denoise = element('denoise').checked; });
  on('sky', () => Object.assign(state, {sky: element('sky').value, sky_rotation: scene.state.sky_rotation}));
  element('sky_rotation').oninput = () => { state.sky_rotation = number('sky_rotation'); };
  element('time').oninput = () => { state.time = rounded(number('time')); };
  element('copy').onclick = async () => {
    await showCommand();
    element('command').select();
    await navigator.clipboard.writeText(element('command').value).catch(showError);
  };
}

// The frames

async function showCommand() {
  element('command').value = await ask('/command', state);
}

// Returns the frame's report.
async function showFrame() {
  const camera = chosenCamera();
  const response = await post('/frame', state);
  const report = JSON.parse(response.headers.get('Warpath-Report'));
  // An animated camera is moved from where the picture shows it.
  if (report.pose) {
    const hasZoomed = report.pose.fov !== camera.pose.fov;
    camera.pose = report.pose;
    if (hasZoomed) showState();
  }
  const bitmap = await createImageBitmap(await response.blob());
  picture.getContext('2d').drawImage(bitmap, 0, 0, picture.width, picture.height);
  bitmap.close();
  const samples = report.samples ? `${report.samples} spp${report.is_finished ? ', finished' : ''}` : 'Preview';
  element('status').textContent = `${samples}; ${report.mrays_per_s.toFixed(1)} Mrays/s on ${scene.device}`;
  element('error').textContent = '';
  return report;
}

async function drawForever() {
  let commanded = '';  // the state whose command is shown
  let previewed = {state: '', time: 0};
  for (let last = performance.now(); ;) {
    await new Promise(requestAnimationFrame);
    const seconds = Math.min((performance.now() - last) / 1000, 0.2);
    last = performance.now();
    for (const key of heldKeys) walk(key, seconds);
    const asked = JSON.stringify(state);
    if (asked === settled) continue;
    settled = '';
    // Refining takes longer than a preview, so it waits until the camera has come to rest.
    if (asked === previewed.state && (lastPointer || last < previewed.time + 120)) continue;
    try {
      const report = await showFrame();
      if (report.is_finished) settled = asked;
      previewed = {state: report.samples === 0 ? asked : '', time: performance.now()};
      if (report.samples === 0 || asked !== JSON.stringify(state)) continue;
      // An exposure that followed the view would flicker, so the first whole picture fixes it.
      if (state.exposure === null && !state.layer && (report.samples >= 4 || report.is_finished)) {
        state.exposure = Number(report.exposure.toFixed(2));
        showState();
      }
      if (commanded !== asked) await showCommand();
      commanded = asked;
    } catch (error) {
      settled = asked;
      showError(error);
    }
  }
}

async function start() {
  scene = await ask('/scene', {});
  state = {...scene.state};
  document.title = `${scene.name} - warpath`;
  element('name').textContent = scene.name;
  [picture.width, picture.height] = [scene.width, scene.height];
  picture.style.setProperty('--aspect', scene.width / scene.height);
  scene.cameras.forEach(({name}, i) =>
    element('camera').add(i === 0 ? new Option('As given', '') : new Option(name || `Camera ${i - 1}`, i - 1)));
  element('clock').hidden = scene.duration === null;
  element('time').max = Math.max(scene.duration ?? 0, state.time);
  for (const name of scene.layers) element('layer').add(new Option(name));
  for (const name of scene.tone_maps) element('tone_map').add(new Option(name));
  showState();
  listenToPicture();
  listenToControls();
  picture.focus();
  await drawForever();
}

start().catch(showError);

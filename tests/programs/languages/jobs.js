// The jobs of jobs.py.
const http = require('http');
const { Worker, isMainThread, workerData } = require('worker_threads');

const MILLISECONDS = 1500, END = Date.now() + MILLISECONDS;
let sink = 0;

function heavy() {
  for (let n = 0; n < 1500000; n++) sink = (sink * 31 + n) % 1000003;
}

function light() {
  for (let n = 0; n < 500000; n++) sink = (sink * 31 + n) % 1000003;
}

function hot() {
  let spent = 0;
  while (Date.now() < END) {
    const start = performance.now();
    heavy();
    spent += performance.now() - start;
    light();
  }
  console.log(spent / MILLISECONDS);
}

function update(word) {
  while (Date.now() < END) {
    while (Atomics.compareExchange(word, 0, 0, 1)) Atomics.wait(word, 0, 1);
    light();
    Atomics.store(word, 0, 0);
    Atomics.notify(word, 0, 1);
  }
}

function lock() {
  const word = new Int32Array(new SharedArrayBuffer(4));
  for (let n = 0; n < 4; n++) new Worker(__filename, { workerData: word });
}

async function fetchPrice() {
  while (Date.now() < END) await new Promise(done => http.get(process.argv[3], reply => reply.resume().on('end', done)));
}

function build() {
  const kept = new Array(1000000).fill(null);
  for (let round = 0; Date.now() < END; round++)
    for (let n = 0; n < 10000; n++) kept[(round * 10000 + n) * 7919 % kept.length] = { n, pair: [n, round], name: { round } };
}

if (isMainThread) ({ hot, lock, downstream: fetchPrice, garbage: build })[process.argv[2]]();
else update(workerData);

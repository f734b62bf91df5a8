const output = document.querySelector('output');

const actions = {
  Alert: () => `returned ${alert('All done')}`,
  Confirm: () => `returned ${confirm('Delete the result?')}`,
  Prompt: () => `returned ${prompt('Name it', 'r000')}`,
  'Write cookie': () => {
    document.cookie = 'fromScript=1; SameSite=Lax';
    return document.cookie.split('; ').sort().join(' ');
  },
  'Count visit': () => `visit ${(localStorage.visits = Number(localStorage.visits ?? 0) + 1)}`,
  'Write clipboard': () => navigator.clipboard.writeText('from the page').then(() => 'written'),
  'Read clipboard': () => navigator.clipboard.readText(),
  'Open later': () => {
    const opened = window.open();
    opened.opener = null;
    opened.location.href = '/third';
  },
  'Save moved': () => Object.assign(document.createElement('a'), { href: '/moved', download: 'named.txt' }).click(),
  'Save blob': () => {
    const href = URL.createObjectURL(new Blob(['made here']));
    Object.assign(document.createElement('a'), { href, download: 'blob.txt' }).click();
  },
};

for (const [label, action] of Object.entries(actions)) {
  const button = Object.assign(document.createElement('button'), { textContent: label });
  button.addEventListener('click', async () => (output.textContent = await action()));
  document.querySelector('#buttons').append(button);
}

document.querySelector('#grid').addEventListener('copy', (event) => {
  event.clipboardData.setData('text/plain', 'cell 1\tcell 2');
  event.preventDefault();
});

window.addEventListener('keydown', (event) => {
  if (!(event.ctrlKey && event.key === 'b')) return;
  event.preventDefault();
  output.textContent = 'the tool took Ctrl+B';
});

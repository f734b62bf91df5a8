const show = (id, text) => (document.getElementById(id).textContent = text);

show('result', location.pathname.slice('/ui/'.length));

const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/ws`);
socket.onmessage = ({ data }) => show('socket', data);
socket.onclose = () => show('socket', 'Closed');

fetch('/api/server')
  .then((response) => response.json())
  .then(({ flags }) => {
    show('profiling', flags['enable-server-profiling'] ? 'Enabled' : 'Disabled');
    show('data', flags['data-directory']);
  });
